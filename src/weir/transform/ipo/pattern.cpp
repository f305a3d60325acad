#include "weir/transform/ipo/pattern.h"

#include "weir/graph/call.h"
#include "weir/transform/builder/shape.h"
#include "weir/transform/size.h"

#include <llvm/IR/DebugInfoMetadata.h>

namespace weir {

namespace Intrinsic = llvm::Intrinsic;

static bool isShareable(const Graph &graph, Value id) {
  const Node &node = graph[id];
  if (has(node.op, trait::Label) || node.op == Op::Slot || node.op == Op::FrameSplit || node.op == Op::FrameJoin)
    return true;
  if (node.op == Op::IndirectBr || node.op == Op::CallBr || !isMergeable(graph, id))
    return false;
  // These ask about the very function that they are in.
  return node.op != Op::Call ||
         !llvm::is_contained({Intrinsic::returnaddress, Intrinsic::addressofreturnaddress, Intrinsic::frameaddress,
                              Intrinsic::sponentry, Intrinsic::vastart, Intrinsic::localescape,
                              Intrinsic::eh_unwind_init, Intrinsic::eh_dwarf_cfa, Intrinsic::eh_return_i32,
                              Intrinsic::eh_return_i64, Intrinsic::eh_sjlj_setjmp, Intrinsic::stackprotector},
                             CallView(graph, id).intrinsic());
}

/// Whether a parameter could stand for a constant operand, at little cost.
static bool isReplaceable(const Graph &graph, Value user, unsigned position) {
  const Node &node = graph[user];
  Type *type = graph.typeOf(graph.operand(user, position));
  if (!graph.constant(graph.operand(user, position)) || !(type->isIntOrPtrTy() || type->isFloatingPointTy()))
    return false;
  if (has(node.op, trait::Calls)) {
    CallView call(graph, user);
    return call.intrinsic() == Intrinsic::not_intrinsic && graph.constant(graph.operands(user).back());
  }
  if (has(node.op, trait::Binary))
    return !has(node.op, trait::Traps);
  return llvm::is_contained({Op::Load, Op::Store, Op::ICmp, Op::FCmp, Op::Select, Op::Port, Op::Return}, node.op) ||
         (node.op == Op::Gep && node.operandCount == 2);
}

void Pattern::addState(Value id) {
  const Node &node = (*graph)[id];
  words.append({uint64_t(node.op) | uint64_t(node.flags) << 8 | uint64_t(node.operandCount) << 32, node.detail,
                uintptr_t(node.hasValue() ? node.type : nullptr)});
  if (node.op == Op::Switch) {
    words.push_back(node.cases().size());
    for (auto [value, arm] : node.cases())
      words.append({uintptr_t(value), arm});
  } else if (node.op == Op::Theta) {
    for (const llvm::MDOperand &option :
         node.loop().id ? node.loop().id->operands().drop_front() : ArrayRef<llvm::MDOperand>())
      if (!isa_and_present<llvm::DILocation>(option.get()))
        words.push_back(uintptr_t(option.get()));
    words.push_back(node.loop().isIrreducible ? 1 : 0);
  } else if (node.op == Op::Slot && graph->sizeOfObject(id)) {
    words.push_back(graph->sizeOfObject(id).value_or(0));
  } else {
    words.push_back(node.op == Op::Exit ? positionOf(graph->targetOf(id)) : uintptr_t(node.payload));
  }
}

void Pattern::addOperand(Value user, unsigned position) {
  enum Kind : uint8_t { Inner, Input, Constant, Replaceable };
  auto add = [&](Kind kind, uint64_t number) { words.push_back(number << 2 | kind); };
  Value operand = graph->operand(user, position);
  if (range.contains(operand)) {
    add(Inner, positionOf(operand));
  } else if (operand.isNode()) {
    if (!llvm::is_contained(inputs, operand))
      inputs.push_back(operand);
    add(Input, llvm::find(inputs, operand) - inputs.begin());
    words.push_back(uintptr_t(graph->typeOf(operand)));
  } else if (hasHoles && isReplaceable(*graph, user, position)) {
    holes.push_back({user, position});
    add(Replaceable, uintptr_t(graph->typeOf(operand)));
  } else {
    add(Constant, operand.index());
  }
}

bool Pattern::extendTo(Value last) {
  size_t first = code.size();
  for (Value id : NodeRange{std::exchange(range.last, last), last})
    if (!graph->is(id, Op::Debug))
      code.push_back(id);
  for (Value id : ArrayRef(code).drop_front(first)) {
    if (!isShareable(*graph, id))
      return false;
    size += sizeOf(*graph, id);
    addState(id);
    for (unsigned position = 0; position < (*graph)[id].operandCount; ++position)
      addOperand(id, position);
  }
  return true;
}

const Attachments *commonAttachments(ArrayRef<const Pattern *> twins, Value node) {
  const Graph &graph = *twins[0]->graph;
  size_t position = llvm::lower_bound(twins[0]->code, node) - twins[0]->code.begin();
  return graph.context().filter(graph[node].attachments, [&](unsigned kind) {
    return !isAliasScope(kind) && kind != llvm::LLVMContext::MD_DIAssignID &&
           llvm::all_of(twins, [&](const Pattern *twin) {
             return (*twin->graph)[twin->code[position]].metadata(kind) == graph[node].metadata(kind);
           });
  });
}

} // namespace weir

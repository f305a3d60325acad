#include "weir/analysis/points_to.h"

#include "weir/analysis/allocation.h"
#include "weir/analysis/pointer_use.h"
#include "weir/graph/call.h"
#include "weir/graph/journal.h"

#include <llvm/IR/Operator.h>

namespace weir {

static constexpr size_t maxObjects = 62;
/// Past this many sweeps, everything counts as escaped.
static constexpr unsigned maxRounds = 12;
/// How many constants are read to see whether a table leads only to constant memory.
static constexpr unsigned maxConstantsRead = 256;

static bool leadsOnlyToConstants(const llvm::GlobalVariable *global) {
  SmallVector<const llvm::Constant *, 16> work{global};
  for (unsigned read = 0; !work.empty(); ++read) {
    const llvm::Constant *next = work.pop_back_val();
    const auto *variable = dyn_cast<llvm::GlobalVariable>(next);
    bool isPlain = variable ? variable->isConstant() && variable->hasDefinitiveInitializer()
                            : isa<llvm::ConstantData, llvm::ConstantAggregate, llvm::GEPOperator>(next);
    if (!isPlain || read + next->getNumOperands() > maxConstantsRead)
      return false;
    for (const llvm::Value *part : next->operands())
      work.push_back(cast<llvm::Constant>(part));
  }
  return true;
}

PointsTo::Set PointsTo::operator[](Value pointer) const {
  if (pointer.isNode())
    return sets[pointer];
  if (!graph.typeOf(pointer)->isPointerTy() || graph.constant<llvm::UndefValue>(pointer))
    return 0;
  if (graph.isZero(pointer))
    return llvm::NullPointerIsDefined(&graph.function(), graph.typeOf(pointer)->getPointerAddressSpace()) ? external
                                                                                                          : 0;
  Value base = graph.context()[pointer].base;
  auto *global = graph.constant<llvm::GlobalVariable>(base);
  if (!global || !global->isConstant())
    return external;
  auto [known, isNew] = isDeeplyConstant.try_emplace(base);
  if (isNew)
    known->second = leadsOnlyToConstants(global);
  return known->second ? constant : external;
}

PointsTo::PointsTo(const Graph &graph, TagRules &tags) : graph(graph), tags(tags), sets(graph.size(), 0) {
  for (Value id : graph.all()) {
    const Node &node = graph[id];
    if (!node.type || !node.type->isPointerTy() || node.op == Op::Invoke)
      continue;
    bool allocates = node.op == Op::Slot || Allocation(graph, id).kind != Allocation::Kind::None;
    if (allocates && !exceeds(graph, allocations.size() + 1, maxObjects, "allocations told apart")) {
      sets[id] = bitOf(allocations.size());
      allocations.push_back(id);
    } else if (allocates ||
               (node.op != Op::Gep && node.op != Op::Port && node.op != Op::Select && node.op != Op::Load)) {
      sets[id] = external;
    }
  }
  contents[0] = external;
  contents[1] = constant;
  for (unsigned round = 0; round == 0 || changed; ++round) {
    if (exceeds(graph, round + 1, maxRounds, "rounds for points-to sets")) {
      escaped = ~Set(0);
      for (Value id : graph.all())
        sets[id] |= external;
      return;
    }
    changed = false;
    for (Value node : graph.code())
      visit(node);
    // Whoever knows an object can follow its pointers, and store others.
    include(escaped, contentsOf(escaped));
    putInto(escaped & ~constant, external);
  }
}

PointsTo::Set PointsTo::contentsOf(Set objects) const {
  Set result = 0;
  for (; objects != 0; objects &= objects - 1)
    result |= contents[std::countr_zero(objects)];
  return result;
}

void PointsTo::putInto(Set objects, Set pointers) {
  for (objects &= ~constant; objects != 0; objects &= objects - 1)
    include(contents[std::countr_zero(objects)], pointers);
}

void PointsTo::visit(Value id) {
  const Node &node = graph[id];
  ArrayRef<Value> in = graph.operands(id);
  bool isPointer = node.type && node.type->isPointerTy();
  if (isPointer && (node.op == Op::Gep || node.op == Op::Port || node.op == Op::Select)) {
    for (Value operand : in)
      include(sets[id], (*this)[operand]);
    // Arithmetic on null is how some programs turn an integer into a pointer.
    if (node.op == Op::Gep && in[0].isConstant() && sets[id] == 0)
      include(sets[id], external);
  } else if (node.op == Op::Load) {
    // A pointer that is read as anything else can no longer be followed.
    if (isPointer || llvm::any_of(pointerWriters, [&](const Attachments *writer) {
          return !tags.compare(writer, node.attachments).typesDiffer;
        }))
      include(isPointer ? sets[id] : escaped, contentsOf((*this)[in[0]]));
  } else if (node.op == Op::Store) {
    Type *type = graph.typeOf(in[0]);
    if (in[0].isNode() && (sets[in[0]] & ~(external | constant)) != 0)
      changed |= pointerWriters.insert(node.attachments);
    putInto((*this)[in[1]], type->isPointerTy() ? (*this)[in[0]] : external);
  } else if (node.op == Op::Call || node.op == Op::Invoke) {
    visitCall(id);
  } else if (!has(node.op, trait::Label | trait::Output)) {
    for (auto [position, operand] : llvm::enumerate(in))
      if (operand.isNode() && sets[operand] != 0 && PointerUse(graph, id, position).kind == PointerUse::Kind::Escape)
        include(escaped, sets[operand]);
  }
}

void PointsTo::visitCall(Value id) {
  CallView call(graph, id);
  ArrayRef<Value> in = graph.operands(id);
  if (call.isLifetimeMarker())
    return;
  if (call.isPlainTransfer() && call.isCopy())
    changed |= pointerWriters.insert(nullptr);
  if (call.isPlainTransfer())
    return putInto((*this)[in[0]], call.isCopy() ? contentsOf((*this)[in[1]]) : external);
  Allocation allocation(graph, id);
  Value result = graph.resultOf(id);
  if (allocation.kind == Allocation::Kind::Reallocate && graph.is(id, Op::Call))
    return putInto(sets[result], contentsOf((*this)[allocation.released]));
  if (allocation.kind == Allocation::Kind::Free)
    return;
  if (result && allocation.kind == Allocation::Kind::Allocate && !allocation.isUninitialized && !allocation.isZeroed)
    putInto(sets[result], external);
  for (auto [i, operand] : llvm::enumerate(in)) {
    Set objects = operand.isNode() ? sets[operand] : 0;
    if (objects == 0)
      continue;
    if (PointerUse(graph, id, i).kind == PointerUse::Kind::Escape)
      include(escaped, objects);
    include(escaped, contentsOf(objects));
    putInto(objects, external);
  }
}

} // namespace weir

#include "weir/analysis/dry_run.h"

#include "weir/analysis/bits.h"
#include "weir/analysis/cost.h"
#include "weir/analysis/evaluate.h"
#include "weir/analysis/loops.h"
#include "weir/analysis/pointers.h"
#include "weir/graph/call.h"

namespace weir {

/// What LLVM's vectorizer and unroller are likely to add to a plain loop.
static constexpr unsigned unrolledCopies = 3, unrollingOverhead = 10;

void DryRun::restart() {
  assumption = ++sweeps;
  size = 0;
  decidedGammas = 0;
  slots.clear();
}

void DryRun::assumeArguments(const NodeTable &caller, const Node &call, ArrayRef<Value> arguments) {
  for (auto [parameter, argument] : llvm::zip(graph.outputs(Graph::entry), arguments)) {
    if (call.call().attributes.hasParamAttr(graph[parameter].detail, llvm::Attribute::ByVal))
      continue;
    if (argument.isConstant()) {
      assume(parameter, {argument});
    } else if (caller.typeOf(argument)->isPointerTy()) {
      assume(parameter, {.base = parameter, .isNonNull = isNonNull(caller, argument)});
      if (Address address = caller.addressOf(argument); address.isExact && caller.is(address.base, Op::Slot))
        slots[parameter];
    }
  }
}

bool DryRun::sweep(NodeRange nodes, int limit) {
  ++sweeps;
  for (Value node = nodes.first; node < nodes.last && size <= limit;)
    node = visit(node);
  return size <= limit;
}

Value DryRun::constantOf(Value value) const {
  if (value.isConstant())
    return value;
  return entries.covers(value) && entries[value].stamp >= assumption ? entries[value].known.constant : Value();
}

DryRun::Known DryRun::of(Value value) const {
  if (value.isConstant())
    return {value};
  if (entries.covers(value) && entries[value].stamp >= assumption)
    return entries[value].known;
  if (!graph[value].hasValue() || !graph[value].type->isPointerTy())
    return {};
  Address address = graph.addressOf(value, /*maxDepth=*/1);
  return address.isExact ? Known{.base = address.base, .offset = address.offset} : Known{.base = value};
}

DryRun::Slot *DryRun::slotAt(Value pointer) {
  Value base = of(pointer).base;
  if (graph.is(base, Op::Slot) && !graph.analysis<PointerUses>()[base].isCaptured())
    return &slots[base];
  auto found = base ? slots.find(base) : slots.end();
  return found == slots.end() ? nullptr : &found->second;
}

void DryRun::pin(Value pointer) {
  if (Slot *slot = slots.empty() ? nullptr : slotAt(pointer); slot && !std::exchange(slot->isPinned, true))
    size += slot->saved;
}

/// Returns the node to visit next.
Value DryRun::visit(Value id) {
  const Node &node = graph[id];
  if (has(node.op, trait::Label))
    return visitLabel(id);
  entry(id) = {{}, sweeps};
  if (node.op == Op::Port) {
    for (auto [exit, operand] : llvm::zip(graph.operands(label), graph.operands(id)))
      if (exit == label || wasReached(exit))
        pin(operand);
    entries[id].known = passedTo(label, id).value_or(Known());
  } else if (node.op != Op::Exit && node.op != Op::Debug && !folds(id) && !usesOnlySlot(id)) {
    size += int(sizeOf(graph, id));
  }
  return id.next();
}

Value DryRun::visitLabel(Value id) {
  label = id;
  Value owner = graph.ownerOf(id);
  if (graph.is(id, Op::Theta)) {
    if (const Loop *loop = foreseesUnrolling ? &graph.analysis<Loops>()[id] : nullptr; loop && loop->isPlain())
      size += int(loop->size * unrolledCopies + unrollingOverhead);
    return id.next();
  }
  if (graph.is(id, Op::Arm)) {
    bool isChoice = graph.is(owner, Op::If) || graph.is(owner, Op::Switch);
    const APInt *selector = isChoice ? graph.integer(of(graph.operand(owner, 0)).constant) : nullptr;
    if (selector && id == owner.next()) {
      takenArms[owner] = graph.arms(owner)[graph[owner].armFor(*selector)];
      ++decidedGammas;
    }
    return !selector || takenArms[owner] == id ? id.next() : graph.region(id).last;
  }
  if (llvm::any_of(graph.operands(id), [&](Value exit) { return wasReached(exit); }))
    return id.next();
  return graph.extentOf(id).last;
}

std::optional<DryRun::Known> DryRun::passedTo(Value target, Value port) {
  std::optional<Known> only;
  for (auto [exit, operand] : llvm::zip(graph.operands(target), graph.operands(port))) {
    if (!wasReached(exit))
      continue;
    Known known = of(operand);
    if (only && (only->constant != known.constant || only->base != known.base || only->offset != known.offset))
      return Known();
    only = known;
  }
  return only;
}

Value DryRun::foldComparison(Value id) const {
  Known left = of(graph.operand(id, 0)), right = of(graph.operand(id, 1));
  Predicate predicate = graph[id].predicate();
  if (left.isNonNull && graph.isZero(right.constant) && llvm::CmpInst::isEquality(predicate))
    return graph.context().boolean(predicate == llvm::CmpInst::ICMP_NE);
  if (!left.base || left.base != right.base)
    return {};
  return graph.context().boolean(llvm::ICmpInst::compare(APInt(64, left.offset), APInt(64, right.offset),
                                                         llvm::ICmpInst::getSignedPredicate(predicate)));
}

bool DryRun::folds(Value id) {
  const Node &node = graph[id];
  SmallVector<Value, 4> operands(graph.operands(id));
  for (Value &operand : operands)
    if (Value constant = constantOf(operand))
      operand = constant;
  if (node.op == Op::If || node.op == Op::Switch)
    return graph.integer(operands[0]) != nullptr;
  Value result;
  if (node.op == Op::Call && CallView(graph, id).intrinsic() == llvm::Intrinsic::is_constant)
    result = graph.context().boolean(operands[0].isConstant());
  else if (!operands.empty())
    result = evaluate(graph, node, operands);
  if (!result && node.op == Op::ICmp)
    result = foldComparison(id);
  if (result)
    entries[id].known = of(result);
  return bool(result);
}

bool DryRun::usesOnlySlot(Value id) {
  const Node &node = graph[id];
  ArrayRef<Value> operands = graph.operands(id);
  if (node.op == Op::Gep && operands.size() == 2 && of(operands[1]).constant) {
    const APInt *count = graph.integer(of(operands[1]).constant);
    std::optional<uint64_t> stride = graph.storeSize(node.elementType());
    if (Known from = of(operands[0]); count && stride && count->getBitWidth() <= 64)
      entries[id].known = {.base = from.base, .offset = int64_t(from.offset + count->getSExtValue() * *stride)};
    return true;
  }
  if (node.op == Op::Load || node.op == Op::Store) {
    if (node.op == Op::Store)
      pin(operands[0]);
    Slot *slot = slotAt(operands.back());
    if (!slot || slot->isPinned)
      return false;
    ++slot->saved;
    return true;
  }
  if (node.op != Op::Call || !(CallView(graph, id).isCopy() || CallView(graph, id).isFill()))
    for (Value operand : operands)
      pin(operand);
  return false;
}

} // namespace weir

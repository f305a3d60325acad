#include "weir/builder/rewriter.h"

#include "weir/analysis/weights.h"
#include "weir/graph/salvage.h"

namespace weir {

Rewriter::Rewriter(const Graph &source, Builder &builder)
    : source(source), builder(builder), values(source.size()), labels(source.size(), noIndex) {}

Graph Rewriter::rewrite() {
  copyAll();
  return builder.finish();
}

void Rewriter::copyAll() {
  copy(SmallVector<Value, 8>(llvm::map_range(llvm::seq<unsigned>(source.function().arg_size()), Draft::parameter)));
}

void Rewriter::copy(ArrayRef<Value> arguments) {
  for (auto [parameter, argument] : llvm::zip(source.outputs(Graph::entry), arguments))
    values[parameter] = argument;
  sweep();
}

void Rewriter::sweep() { sweepOver({source.outputs(Graph::entry).last, source.all().last}); }

void Rewriter::sweepBody(Value theta) {
  Value resume = cursor;
  sweepOver({source.outputs(theta).last, source.region(theta).last});
  cursor = resume;
}

void Rewriter::copyIteration(Value theta, SmallVectorImpl<Value> &passed) {
  for (auto [port, value] : llvm::zip(source.outputs(theta), passed))
    define(port, value);
  sweepBody(theta);
  passed.clear();
  builder.enter(labelOf(theta), passed);
  forgetLabels(source.region(theta));
}

void Rewriter::sweepOver(NodeRange nodes) {
  for (cursor = nodes.first; cursor != nodes.last; cursor = cursor.next()) {
    Value node = cursor;
    Op op = source[node].op;
    if (has(op, trait::Label))
      visitLabel(node);
    else if (builder.isReachable() && (!has(op, trait::Output) || op == Op::Slot))
      visit(node);
  }
}

Variable Rewriter::variableFor(Value node, Type *type) {
  auto [entry, isNew] = variables.try_emplace(node);
  if (isNew)
    entry->second = builder.draft.addVariable(builder.context().poison(type));
  return entry->second;
}

Label Rewriter::labelOf(Value label) {
  if (labels[label] == noIndex)
    labels[label] = uint32_t(builder.addLabel());
  return Label(labels[label]);
}

Value Rewriter::peek(Value value) const {
  if (!value.isNode())
    return value;
  if (auto found = copies.find(value); found != copies.end())
    return found->second.block != noIndex && builder.hasRun(found->second.block) ? values[value] : Value();
  return values[value];
}

Value Rewriter::map(Value value) {
  if (Value known = peek(value))
    return known;
  // A value that was never defined is used only where nothing runs.
  auto found = copies.find(value);
  if (found == copies.end() || !found->second.variable)
    return builder.context().poison(source.typeOf(value));
  found->second.block = builder.draft.current();
  return values[value] = builder.draft.read(*found->second.variable);
}

void Rewriter::define(Value node, Value value) {
  values[node] = value;
  if (value.isNode()) {
    bool isFresh = value.next() == builder.draft.all().last && builder.draft[value].uses == 0;
    builder.draft.edit(value).uses = isFresh ? source[node].uses : Node::manyUses;
  }
  if (auto found = copies.find(node); found != copies.end() && value && builder.isReachable()) {
    found->second.block = builder.draft.current();
    if (found->second.variable)
      builder.draft.assign(*found->second.variable, value);
  }
}

SmallVector<Value, 8> Rewriter::mapOperands(Value node) {
  SmallVector<Value, 8> mapped;
  for (Value operand : source.operands(node)) {
    Value replacement = replacementOf(node, mapped.size());
    mapped.push_back(replacement ? replacement : map(operand));
  }
  return mapped;
}

SmallVector<Value, 8> Rewriter::mapColumn(Value label, unsigned column) {
  SmallVector<Value, 8> mapped;
  for (Value port : source.outputs(label)) {
    Value replacement = replacementOf(port, column);
    mapped.push_back(replacement ? replacement : mapPassed(port, source.operand(port, column)));
  }
  return mapped;
}

Value Rewriter::pointerTo(LinearAddress address) {
  address.base = map(address.base);
  address.index = address.index ? map(address.index) : Value();
  return builder.pointerTo(address);
}

void Rewriter::allowCopies(Value label, ArrayRef<Value> postponed) {
  if (lastUse.size() == 0) {
    lastUse.grow(source.size(), Graph::entry);
    source.forEachUse([&](Value user, unsigned position, Value operand) {
      if (operand.isNode())
        lastUse[operand] = std::max(lastUse[operand], source.placeOfUse(user, position));
    });
  }
  Value last = source.straightRun(label).last;
  for (Value node : postponed)
    for (Value operand : source.operands(node))
      if (operand.isNode())
        lastUse[operand] = std::max(lastUse[operand], last.next());
  for (Value node : NodeRange{label.next(), last}) {
    if (!source[node].hasValue() || llvm::binary_search(postponed, node))
      continue;
    auto [entry, isNew] = copies.try_emplace(node);
    if (isNew && lastUse[node] > last)
      entry->second.variable = builder.draft.addVariable(builder.context().poison(source[node].type));
  }
}

void Rewriter::copyRun(Value label, ArrayRef<Value> passed, ArrayRef<Value> postponed) {
  for (auto [port, value] : llvm::zip(source.outputs(label), passed))
    define(port, value);
  for (Value node : source.straightRun(label))
    if (llvm::binary_search(postponed, node))
      define(node, {});
    else if (builder.isReachable())
      visit(node);
}

void Rewriter::forgetCopy(Value label) {
  for (Value node : NodeRange{label.next(), source.straightRun(label).last})
    if (auto found = copies.find(node); found != copies.end())
      found->second.block = noIndex;
}

void Rewriter::closeLoopBefore(Value label) {
  Value owner = source.ownerOf(label);
  if (source.is(owner, Op::Theta) && source.region(owner).last == label && labels[owner] != noIndex) {
    builder.closeLoop(labelOf(owner));
    forgetLabel(owner);
  }
}

void Rewriter::forgetLabels(NodeRange nodes) {
  for (Value node : nodes)
    forgetLabel(node);
}

void Rewriter::enterTheta(Value theta, ArrayRef<Value> inputs) {
  builder.jump(labelOf(theta), inputs);
  Node node = adapt(theta);
  SmallVector<Value, 8> passed;
  builder.enterLoop(labelOf(theta), node.loop(), MemoryModel::in(node), passed);
  for (auto [port, value] : llvm::zip(source.outputs(theta), passed))
    define(port, value);
}

void Rewriter::visitLabel(Value label) {
  if (source.is(label, Op::Theta)) {
    if (builder.isReachable())
      enterTheta(label, mapInputs(label));
    return;
  }
  closeLoopBefore(label);
  SmallVector<Value, 8> passed;
  if (labels[label] != noIndex && builder.enter(labelOf(label), passed))
    for (auto [port, value] : llvm::zip(source.outputs(label), passed))
      define(port, value);
}

void Rewriter::visit(Value node) {
  switch (source[node].op) {
  case Op::FrameSplit:
  case Op::FrameJoin:
    return;
  case Op::Debug:
    return visitDebug(node);
  case Op::Call:
  case Op::Invoke:
    return visitCall(node);
  case Op::If:
  case Op::Switch:
  case Op::IndirectBr:
  case Op::CallBr:
    return visitGamma(node);
  case Op::Exit:
    builder.location = adapt(node).location;
    return builder.jump(labelOf(source.targetOf(node)), mapPayload(node));
  case Op::Return:
  case Op::Resume:
  case Op::Unreachable:
    return builder.end(adapt(node), mapOperands(node));
  default:
    return define(node, builder.add(adapt(node), mapOperands(node)));
  }
}

void Rewriter::visitDebug(Value node) {
  Node debug = adapt(node);
  // A pass may have put a value of another type in a node's place.
  auto isKept = [&](Value operand) {
    Value known = peek(operand);
    return known && builder.draft.typeOf(known) == source.typeOf(operand);
  };
  if (debug.operandCount == 1 && isKept(source.operand(node, 0))) {
    builder.add(debug, peek(source.operand(node, 0)));
    return;
  }
  SmallVector<Value, 2> operands(source.operands(node));
  salvage(source, debug, operands, [&](Value operand) { return isKept(operand) || copies.lookup(operand).variable; });
  for (Value &operand : operands) {
    Value known = peek(operand);
    operand = known ? known : builder.readForRecord(*copies.lookup(operand).variable);
  }
  builder.add(debug, operands);
}

Value Rewriter::addCall(Value /*site*/, const Node &call, ArrayRef<Value> operands, const Builder::Unwind *unwind) {
  return builder.call(call, operands, unwind);
}

const Builder::Unwind *Rewriter::unwindOf(Value site, Builder::Unwind &storage) {
  if (!source.is(site, Op::Invoke))
    return nullptr;
  Value pad = source.landingPadOf(site);
  storage = {adapt(pad), SmallVector<Value, 2>(source.operands(pad).drop_front()), labelOf(source.unwindArmOf(site))};
  return &storage;
}

void Rewriter::visitCall(Value node) {
  Builder::Unwind storage{};
  Value result = addCall(node, adapt(node), mapOperands(node), unwindOf(node, storage));
  if (source.is(node, Op::Call))
    define(node, result);
  else if (builder.isReachable())
    builder.jump(labelOf(source.normalArmOf(node)), result ? ArrayRef(result) : ArrayRef<Value>());
}

void Rewriter::visitGamma(Value gamma) {
  SmallVector<Label, 4> arms;
  for (Value arm : source.arms(gamma))
    arms.push_back(labelOf(arm));
  Node node = adapt(gamma);
  if (builder.simplifies())
    addExpectedWeights(source, gamma, node);
  BlockId block = builder.draft.current();
  builder.branch(node, mapOperands(gamma), arms);
  values[gamma] = builder.draft.blocks[block].body.last;
}

} // namespace weir

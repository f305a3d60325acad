// The builder's labels and branches.
#include "weir/transform/builder/builder.h"

#include "weir/graph/call.h"
#include "weir/graph/effects.h"
#include "weir/transform/builder/fold/fold.h"

namespace weir {

/// How many of a label's ports a new one is compared with.
static constexpr unsigned maxPortsCompared = 16;

Label Builder::addLabel() {
  labels.emplace_back();
  return Label(draft.addBlock());
}

Value Builder::close(Node &node, ArrayRef<Value> operands) {
  node.effects = effectsOf(draft, node, operands);
  Value id = draft.close(node, operands);
  if (simplifies() && has(node.op, trait::Calls))
    memory.record(id);
  return id;
}

void Builder::arrive(EdgeId edge, ArrayRef<Value> passed) {
  LabelInfo &info = labels[draft.edges[edge].to];
  info.arrivals.push_back({edge, uint32_t(arguments.size())});
  info.memory.push_back(memory.current);
  info.arity = passed.size();
  llvm::append_range(arguments, passed);
}

void Builder::jump(Label target, ArrayRef<Value> passed) { arrive(draft.jump(BlockId(target), location), passed); }

void Builder::branch(Node gamma, ArrayRef<Value> given, ArrayRef<Label> givenArms) {
  SmallVector<Value, 4> operands(given);
  SmallVector<Label, 4> arms(givenArms);
  location = gamma.location;
  if (simplifies() && (gamma.op == Op::If || gamma.op == Op::Switch))
    if (std::optional<uint32_t> taken = foldSelector(*this, gamma, operands[0], arms)) {
      ++openings;
      return jump(arms[*taken]);
    }
  BlockId from = draft.current();
  close(gamma, operands);
  for (Label arm : arms)
    arrive(draft.addEdge(from, BlockId(arm)), {});
}

void Builder::end(Node node, ArrayRef<Value> operands) { close(node, operands); }

Value Builder::call(Node node, ArrayRef<Value> operands, const Unwind *unwind) {
  node.op = Op::Call;
  if (Value known = simplifies() && node.hasValue() && !node.isMustTail()
                        ? analyses.results.lookup(CallView(draft, node, operands).callee())
                        : Value()) {
    addCall(node, operands, unwind);
    return known;
  }
  return addCall(node, operands, unwind);
}

Value Builder::addCall(Node node, ArrayRef<Value> operands, const Unwind *unwind) {
  if (!unwind || !(effectsOf(draft, node, operands) & effect::MayThrow))
    return add(node, operands);
  node.op = Op::Invoke;
  node.detail = 0;
  BlockId from = draft.current();
  Value invoke = close(node, operands);
  Value outcome = node.hasValue() ? draft.append({.op = Op::Outcome, .type = node.type}, invoke) : Value();
  SmallVector<Value, 4> padOperands{invoke};
  llvm::append_range(padOperands, unwind->clauses);
  Value pad = draft.append(unwind->pad, padOperands);

  Label normal = addLabel();
  arrive(draft.addEdge(from, BlockId(normal), outcome), {});
  arrive(draft.addEdge(from, BlockId(unwind->target), pad), pad);
  SmallVector<Value, 0> none;
  enter(normal, none);
  if (simplifies() && CallView(draft, invoke).has(llvm::Attribute::NoReturn))
    end({.op = Op::Unreachable, .location = node.location});
  return outcome;
}

bool Builder::open(Label label) {
  ArrayRef<Arrival> arrivals = labels[BlockId(label)].arrivals;
  if (arrivals.empty())
    return false;
  const Draft::Edge &first = draft.edges[arrivals[0].edge];
  BlockId above = first.from;
  for (const Arrival &arrival : arrivals.drop_front())
    above = dominators.commonAncestor(above, draft.edges[arrival.edge].from);
  dominators.add(BlockId(label), above);
  draft.open(BlockId(label));
  labels[BlockId(label)].isEntered = true;
  if (!simplifies())
    return true;
  memory.merge(labels[BlockId(label)].memory);
  if (arrivals.size() == 1)
    facts.enterArm(draft.blocks[above].body.last, arrivals[0].edge - draft.blocks[above].firstEdge);
  return true;
}

void Builder::gather(const LabelInfo &info, unsigned position, SmallVectorImpl<Value> &column) const {
  column.clear();
  for (const Arrival &arrival : info.arrivals)
    column.push_back(arguments[arrival.firstArgument + position]);
}

/// The value that is `column[i]` when the open block is reached by its i-th edge.
Value Builder::merge(ArrayRef<Value> column) {
  if (llvm::all_equal(column))
    return column[0];
  BlockId block = draft.current();
  if (!simplifies())
    return draft.addPort(block, draft.typeOf(column[0]), column);

  // Poison may become anything; undef only a value that is not poison.
  Value only;
  bool meetsUndef = false;
  for (Value value : column) {
    if (auto *undefined = draft.constant<llvm::UndefValue>(value))
      meetsUndef |= !isa<llvm::PoisonValue>(undefined);
    else
      only = value;
  }
  bool differs =
      llvm::any_of(column, [&](Value value) { return value != only && !draft.constant<llvm::UndefValue>(value); });
  if (only && !differs) {
    bool isAtHand = only.isConstant() || draft.is(only, Op::Parameter) ||
                    (blockOf.covers(only) && blockOf[only] != noIndex && hasRun(blockOf[only]));
    if (meetsUndef ? draft.constant<llvm::ConstantData>(only) != nullptr : isAtHand)
      return only;
  }

  // One port for a whole aggregate, so that a landing pad's value survives being taken apart and rebuilt.
  auto isSameField = [&](Value value) {
    return draft.is(value, Op::ExtractValue) && draft[value].detail == draft[column[0]].detail &&
           draft.typeOf(draft.operand(value, 0)) == draft.typeOf(draft.operand(column[0], 0));
  };
  if (llvm::all_of(column, isSameField)) {
    Node field = draft[column[0]];
    SmallVector<Value, 8> wholes(llvm::map_range(column, [&](Value value) { return draft.operand(value, 0); }));
    return add(field, merge(wholes));
  }

  for (Value port : ArrayRef(draft.blocks[block].ports).take_back(maxPortsCompared))
    if (draft.operands(port) == column)
      return port;
  return addPort(column);
}

/// Two gammas on one selector that choose between the same values give the same, as a select would.
Value Builder::addPort(ArrayRef<Value> column) {
  BlockId block = draft.current(), above = dominators.parent(block);
  Type *type = draft.typeOf(column[0]);
  auto add = [&] {
    Value port = draft.addPort(block, type, column);
    facts.describeMerge(port);
    return port;
  };
  Value gamma = draft.blocks[above].body.last;
  if (column.size() != 2 || !draft.is(gamma, Op::If) || facts.effort == Facts::Effort::Shallow)
    return add();
  auto isFromArm = [&](unsigned position, unsigned arm) {
    BlockId target = draft.edges[draft.blocks[above].firstEdge + arm].to;
    return labels[target].arrivals.size() == 1 && labels[target].isEntered &&
           dominates(target, draft.edges[labels[block].arrivals[position].edge].from);
  };
  for (unsigned first : {0, 1})
    if (isFromArm(first, 0) && isFromArm(1 - first, 1))
      return numbering.intern({.op = Op::Select, .type = type},
                              {draft.operand(gamma, 0), column[first], column[1 - first]}, add);
  return add();
}

std::optional<BlockId> Builder::sourceOf(Value port, unsigned column) const {
  const LabelInfo &info = labels[draft[port].detail];
  return info.isLoop ? std::nullopt : std::optional(draft.edges[info.arrivals[column].edge].from);
}

bool Builder::mustHaveRun(BlockId block) {
  constexpr unsigned maxArms = 6;
  for (unsigned step = 0; !hasRun(block); ++step) {
    if (step == maxArms || labels[block].arrivals.size() != 1 || labels[block].isLoop)
      return false;
    EdgeId edge = labels[block].arrivals[0].edge;
    block = draft.edges[edge].from;
    Value last = draft.blocks[block].body.last;
    const APInt *selector = draft.is(last, Op::If) || draft.is(last, Op::Switch)
                                ? draft.integer(facts.refine(draft.operand(last, 0)))
                                : nullptr;
    if (!draft.is(last, Op::Exit) &&
        (!selector || draft[last].armFor(*selector) != edge - draft.blocks[block].firstEdge))
      return false;
  }
  return true;
}

bool Builder::enter(Label label, SmallVectorImpl<Value> &passed) {
  if (!open(label))
    return false;
  SmallVector<Value, 8> column;
  for (unsigned position = 0; position < labels[BlockId(label)].arity; ++position) {
    gather(labels[BlockId(label)], position, column);
    passed.push_back(merge(column));
  }
  return true;
}

bool Builder::enterLoop(Label label, const LoopShape &shape, bool writesMemory, SmallVectorImpl<Value> &passed) {
  if (!open(label))
    return false;
  LabelInfo &info = labels[BlockId(label)];
  info.isLoop = true;
  draft.blocks[BlockId(label)].loop = shape;
  if (writesMemory)
    memory.openLoop(BlockId(label));
  for (Value input : ArrayRef(arguments).slice(info.arrivals[0].firstArgument, info.arity))
    passed.push_back(draft.addPort(BlockId(label), draft.typeOf(input)));
  return true;
}

Label Builder::abandonLoop(Label label) {
  // The blocks stay in the draft, where nothing reaches them any more.
  Arrival entry = labels[BlockId(label)].arrivals[0];
  for (EdgeId edge = draft.edges.size() - 1; edge > entry.edge; --edge) {
    BlockId to = draft.edges[edge].to;
    if (labels[to].arrivals.empty() || labels[to].arrivals.back().edge != edge)
      continue;
    labels[to].arrivals.pop_back();
    labels[to].memory.pop_back();
    --draft.blocks[to].columns;
  }
  Label fresh = addLabel();
  labels[BlockId(fresh)] = std::exchange(labels[BlockId(label)], {});
  draft.edges[entry.edge].to = BlockId(fresh);
  draft.blocks[BlockId(fresh)].columns = 1;
  return fresh;
}

void Builder::closeLoop(Label label) {
  const LabelInfo &info = labels[BlockId(label)];
  SmallVector<Value, 8> column;
  for (auto [position, port] : llvm::enumerate(draft.blocks[BlockId(label)].ports)) {
    gather(info, position, column);
    draft.setOperands(port, column);
  }
  memory.closeLoop(BlockId(label), info.memory);
}

} // namespace weir

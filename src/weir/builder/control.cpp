// The builder's labels and branches.
#include "weir/builder/builder.h"

#include "weir/builder/fold/fold.h"
#include "weir/graph/call.h"
#include "weir/graph/effects.h"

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
  arguments.append(passed.begin(), passed.end());
  arguments.append(eager);
}

Variable Builder::addVariable(Value initial, ArrayRef<Draft::Description> descriptions, bool isEager) {
  if (isEager)
    eager.push_back(initial);
  return draft.addVariable(initial, descriptions);
}

void Builder::assign(Variable variable, Value value) {
  if (isEager(variable))
    eager[uint32_t(variable)] = value;
  uint32_t before = draft.size();
  draft.assign(variable, value);
  recordCount += draft.size() - before - 1;
}

void Builder::jump(Label target, ArrayRef<Value> passed) { arrive(draft.jump(BlockId(target), location), passed); }

void Builder::branch(Node gamma, ArrayRef<Value> given, ArrayRef<Label> givenArms) {
  SmallVector<Value, 4> operands(given);
  SmallVector<Label, 4> arms(givenArms);
  location = gamma.location;
  if (simplifies() && (gamma.op == Op::If || gamma.op == Op::Switch))
    if (std::optional<uint32_t> taken = foldSelector(*this, gamma, operands[0], arms)) {
      ++followUps;
      return jump(arms[*taken]);
    }
  BlockId from = draft.current();
  if (gamma.op == Op::If || gamma.op == Op::Switch)
    facts.noteSelector(operands[0]);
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

  if (Value address = mergeAddresses(column))
    return address;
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
    blockOf.cover(port, noIndex) = block;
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
    if (isFromArm(first, 0) && isFromArm(1 - first, 1)) {
      std::array choice{draft.operand(gamma, 0), column[first], column[1 - first]};
      return choices.try_emplace(intern({.op = Op::Select, .type = type}, choice, add), choice).first->first;
    }
  return add();
}

std::optional<BlockId> Builder::sourceOf(Value port, unsigned column) const {
  const LabelInfo &info = labels[draft[port].detail];
  return info.isLoop ? std::nullopt : std::optional(draft.edges[info.arrivals[column].edge].from);
}

/// The draft's edges, and what the facts say of them.
class Builder::Ways final : public PathTracer {
public:
  explicit Ways(Builder &builder) : PathTracer(builder.draft), builder(builder) {}

  Turn turnOf(EdgeId edge) const {
    BlockId from = builder.draft.edges[edge].from;
    const Draft::Block &block = builder.draft.blocks[from];
    return {from, block.body.last, edge - block.firstEdge};
  }

private:
  std::optional<Turn> onlyWayInto(uint32_t block) const override {
    const LabelInfo &info = builder.labels[block];
    return info.arrivals.size() == 1 && !info.isLoop ? std::optional(turnOf(info.arrivals[0].edge)) : std::nullopt;
  }
  bool hasRun(uint32_t block) const override { return builder.hasRun(block); }
  Value constantOf(Value value) const override { return builder.facts.refine(value); }
  std::optional<bool> decide(Predicate predicate, Value a, Value b) const override {
    const APInt *constant = llvm::CmpInst::isEquality(predicate) ? builder.draft.integer(b) : nullptr;
    if (constant && builder.facts.excludes(a, *constant))
      return predicate == llvm::CmpInst::ICMP_NE;
    return builder.facts.lookUp(predicate, a, b);
  }

  Builder &builder;
};

bool Builder::mustHaveRun(BlockId block) { return Ways(*this).mustHaveRun(block); }

bool Builder::mayHaveArrived(BlockId block, unsigned column) {
  Ways ways(*this);
  return llvm::all_of(ArrayRef(draft.blocks[block].ports).take_front(maxPortsCompared),
                      [&](Value port) { return ways.mayHavePassed(port, column); }) &&
         ways.mayHaveTaken(ways.turnOf(labels[block].arrivals[column].edge));
}

std::optional<std::array<Value, 3>> Builder::choiceOf(Value value) const {
  if (draft.is(value, Op::Select))
    return std::array{draft.operand(value, 0), draft.operand(value, 1), draft.operand(value, 2)};
  auto found = choices.find(value);
  return found == choices.end() ? std::nullopt : std::optional(found->second);
}

/// Many constant offsets from one base become one address with a port for the offset.
Value Builder::mergeAddresses(ArrayRef<Value> column) {
  constexpr size_t minOffsets = 3;
  if (column.size() < minOffsets || !draft.typeOf(column[0])->isPointerTy())
    return {};
  Value base = draft.addressOf(column[0], /*maxDepth=*/1).base;
  if (!base.isNode() || draft.is(draft.addressOf(base).base, Op::Slot))
    return {};
  Node gep{.op = Op::Gep,
           .flags = uint8_t(llvm::GEPNoWrapFlags::all().getRaw()),
           .type = draft.typeOf(base),
           .payload = strideType(context(), 1)};
  SmallVector<Value, 8> offsets;
  for (Value pointer : column) {
    Address address = pointer == base ? Address{base} : draft.addressOf(pointer, /*maxDepth=*/1);
    Value offset = context().integer(draft.layout().getIndexType(gep.type), address.offset);
    if (address.base != base || !address.isExact || offsets.size() == maxPortsCompared ||
        llvm::is_contained(offsets, offset))
      return {};
    gep.flags &= pointer == base ? gep.flags : draft[pointer].flags;
    offsets.push_back(offset);
  }
  return add(gep, {base, merge(offsets)});
}

bool Builder::enter(Label label, SmallVectorImpl<Value> &passed) {
  if (!open(label))
    return false;
  SmallVector<Value, 8> column;
  for (unsigned position = 0; position < labels[BlockId(label)].arity; ++position) {
    gather(labels[BlockId(label)], position, column);
    passed.push_back(merge(column));
  }
  for (uint32_t variable = 0; variable < eager.size(); ++variable) {
    gather(labels[BlockId(label)], labels[BlockId(label)].arity + variable, column);
    if (llvm::all_equal(column))
      eager[variable] = column[0];
    else
      assign(Variable(variable), merge(column));
  }
  return true;
}

bool Builder::enterLoop(Label label, const LoopShape &shape, MemoryModel::InLoop writes,
                        SmallVectorImpl<Value> &passed) {
  if (!open(label))
    return false;
  addLoopPorts(label, shape, writes, passed);
  return true;
}

void Builder::enterIrreducible(Label label, BlockId above, SmallVectorImpl<Value> &passed) {
  dominators.add(BlockId(label), above);
  draft.open(BlockId(label));
  labels[BlockId(label)].isEntered = true;
  addLoopPorts(label, {}, MemoryModel::InLoop::Written, passed);
}

void Builder::addLoopPorts(Label label, const LoopShape &shape, MemoryModel::InLoop writes,
                           SmallVectorImpl<Value> &passed) {
  LabelInfo &info = labels[BlockId(label)];
  info.isLoop = true;
  draft.blocks[BlockId(label)].loop = shape;
  memory.openLoop(BlockId(label), writes);
  for (Value input : ArrayRef(arguments).slice(info.arrivals[0].firstArgument, info.arity))
    passed.push_back(draft.addPort(BlockId(label), draft.typeOf(input)));
  for (Value &value : eager)
    value = draft.addPort(BlockId(label), draft.typeOf(value));
}

Label Builder::abandonLoop(Label label) {
  // The blocks stay in the draft, where nothing reaches them any more.
  Arrival entry = labels[BlockId(label)].arrivals[0];
  for (EdgeId edge = draft.edges.size() - 1; edge > entry.edge; --edge) {
    if (!abandoned.empty() && abandoned.back().lastEdge == edge) {
      edge = abandoned.pop_back_val().firstEdge;
      continue;
    }
    BlockId to = draft.edges[edge].to;
    if (labels[to].arrivals.empty() || labels[to].arrivals.back().edge != edge)
      continue;
    labels[to].arrivals.pop_back();
    labels[to].memory.pop_back();
    --draft.blocks[to].columns;
  }
  abandoned.push_back(
      {entry.edge + 1, EdgeId(draft.edges.size() - 1), {draft.blocks[BlockId(label)].body.first, draft.all().last}});
  Label fresh = addLabel();
  labels[BlockId(fresh)] = std::exchange(labels[BlockId(label)], {});
  draft.edges[entry.edge].to = BlockId(fresh);
  draft.blocks[BlockId(fresh)].columns = 1;
  return fresh;
}

void Builder::forEachKeptNode(llvm::function_ref<void(Value)> visit) const {
  Value next = draft.all().first;
  for (const DroppedLoop &loop : abandoned) {
    llvm::for_each(NodeRange{next, loop.nodes.first}, visit);
    next = loop.nodes.last;
  }
  llvm::for_each(NodeRange{next, draft.all().last}, visit);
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

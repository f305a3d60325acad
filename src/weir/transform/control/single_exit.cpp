// Rewrites a graph into the textbook form (Bahmann et al., "Perfect Reconstructability of Control Flow from
// Demand Dependence Graphs"). An exit only sets a predicate to its tag and yields. Each handler, and what
// follows a node that may leave, becomes an arm of a gamma on that predicate, and a theta repeats by it.
#include "weir/builder/rewriter.h"
#include "weir/graph/textbook.h"
#include "weir/transform/passes.h"

namespace weir {
namespace {

class Restructurer final : public Rewriter {
public:
  Restructurer(const Graph &source, Builder &builder)
      : Rewriter(source, builder), tagType(Type::getInt32Ty(builder.context().llvm())), leaves(source.size(), false) {
    builder.draft.keepsShape = true;
    predicate = builder.draft.addVariable(builder.context().poison(tagType));
    findLeavers();
  }

private:
  void findLeavers() {
    NodeMap<Value> outermost(source.size());
    for (uint32_t i = source.size(); i-- > 1;) {
      Value id = Value::node(i), region = source.regionOf(id);
      if (source.is(id, Op::Exit))
        outermost[id] = source.ownerOf(source.targetOf(id));
      else if (source.is(id, Op::Return) && isTaggedExit(source, id))
        outermost[id] = Graph::entry;
      leaves[id] = outermost[id] < id;
      if (region != Graph::entry)
        outermost[source.ownerOf(region)] = std::min(outermost[source.ownerOf(region)], outermost[id]);
    }
  }

  Value tagOf(Value label) {
    return builder.context().integer(tagType, tags.try_emplace(label, tags.size()).first->second);
  }

  void pass(Value label, ArrayRef<Value> values) {
    for (auto [port, value] : llvm::zip(source.outputs(label), values))
      builder.draft.assign(variableFor(port, source[port].type), value);
  }

  void receive(Value label) {
    for (Value port : source.outputs(label))
      define(port, builder.draft.read(variableFor(port, source[port].type)));
  }

  bool enter(Label label) {
    SmallVector<Value, 0> none;
    return builder.enter(label, none);
  }

  /// A label for the join of the gamma, if any, that has ended a block.
  Label addJoin(BlockId owner) {
    Label join = builder.addLabel();
    Value last = builder.draft.blocks[owner].body.last;
    builder.draft.blocks[BlockId(join)].joinOf = last && has(builder.draft[last].op, trait::Gamma) ? owner : noIndex;
    return join;
  }

  /// Ends the open block with a gamma on whether the predicate is a label's tag.
  std::array<Label, 2> test(Value label) {
    std::array arms{builder.addLabel(), builder.addLabel()};
    builder.location = nullptr;
    builder.branch({.op = Op::If}, builder.compare(llvm::CmpInst::ICMP_EQ, builder.draft.read(predicate), tagOf(label)),
                   arms);
    return arms;
  }

  /// Goes on in an arm that runs only if the predicate is a label's tag. The open region's end closes it.
  void guard(Value label) {
    BlockId owner = builder.draft.current();
    auto [taken, skipped] = test(label);
    regions.back().push_back(addJoin(owner));
    enter(skipped);
    builder.jump(regions.back().back());
    enter(taken);
  }

  void closeRegion() {
    for (Label join : llvm::reverse(regions.back())) {
      if (builder.isReachable())
        builder.jump(join);
      enter(join);
    }
    regions.pop_back();
  }

  void sweep() override {
    regions.emplace_back();
    Rewriter::sweep();
    closeRegion();
    Type *type = source.function().getReturnType();
    if (!builder.isReachable())
      return;
    if (type->isVoidTy())
      builder.end(lastReturn);
    else
      builder.end(lastReturn, builder.draft.read(variableFor(Graph::entry, type)));
  }

  void visit(Value id) override {
    if (source.is(id, Op::Exit)) {
      pass(source.targetOf(id), mapPayload(id));
      builder.draft.assign(predicate, tagOf(source.targetOf(id)));
    } else if (source.is(id, Op::Return) && !source.followsMustTail(id)) {
      lastReturn = source[id];
      for (Value result : mapOperands(id))
        builder.draft.assign(variableFor(Graph::entry, builder.draft.typeOf(result)), result);
      builder.draft.assign(predicate, tagOf(Graph::entry));
    } else {
      BlockId block = builder.draft.current();
      Rewriter::visit(id);
      if (has(source[id].op, trait::Gamma))
        joins[id] = addJoin(block);
    }
  }

  /// Ends the region before a label: an arm yields, and a theta's body repeats or leaves.
  void finishRegion(Value owner, Value label) {
    closeRegion();
    if (source.is(owner, Op::Theta) && source.region(owner).last == label && builder.isReachable()) {
      auto [repeat, leave] = test(owner);
      enter(repeat);
      builder.jump(labelOf(owner));
      enter(leave);
    } else if (auto join = joins.find(owner); join != joins.end()) {
      if (builder.isReachable())
        builder.jump(join->second);
      if (!source.is(label, Op::Arm)) {
        enter(join->second);
        joins.erase(join);
      }
    }
  }

  void visitLabel(Value label) override {
    Value owner = source.ownerOf(label);
    if (label == owner) {
      regions.emplace_back();
      if (!builder.isReachable())
        return;
      pass(label, mapInputs(label));
      builder.jump(labelOf(label));
      SmallVector<Value, 0> none;
      builder.enterLoop(labelOf(label), source[label].loop(), MemoryModel::InLoop::Written, none);
      return receive(label);
    }
    if (label != owner.next() || source.is(owner, Op::Theta))
      finishRegion(owner, label);
    if (!source.is(label, Op::Join))
      regions.emplace_back();
    if (source.is(label, Op::Arm))
      return Rewriter::visitLabel(label);
    if (!builder.isReachable() || source.operands(label).empty())
      return;
    if (source.is(label, Op::Handler) || leaves[owner])
      guard(label);
    receive(label);
  }

  Type *tagType;
  Variable predicate;
  /// Whether a gamma or theta holds an exit to something around it.
  NodeMap<bool> leaves;
  /// For each open region of the source, the joins of the gammas that guard its rest.
  SmallVector<SmallVector<Label, 2>, 8> regions;
  llvm::DenseMap<Value, uint32_t> tags;
  llvm::DenseMap<Value, Label> joins;
  Node lastReturn{.op = Op::Unreachable};
};

} // namespace

Progress passes::singleExit(Workspace &workspace, Symbol &lambda) {
  Builder builder(*lambda.graph, workspace.analyses, Builder::Mode::Verbatim);
  lambda.setGraph(Restructurer(*lambda.graph, builder).rewrite());
  return Progress::Settled;
}

} // namespace weir

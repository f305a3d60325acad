// Replaces a load by what is known to be there: on all paths, or on all but one edge into its label,
// which then gets the load, so that no path grows longer. Also reads through copies to their source,
// and drops a fill or store that writes what a fill has written.
#include "weir/analysis/contents.h"
#include "weir/analysis/loops.h"
#include "weir/builder/bytes.h"
#include "weir/builder/rewriter.h"
#include "weir/graph/call.h"
#include "weir/graph/effects.h"
#include "weir/transform/passes.h"

namespace weir {
namespace {

using Kind = Witness::Kind;
using Query = ContentFinder::Query;

struct Plan {
  /// A load's value, given at the end of a run: by a witness, or else by a new load.
  struct Supply {
    Value load;
    std::optional<Witness> witness;
    std::optional<Access> address;
  };
  llvm::DenseMap<Value, SmallVector<Supply, 1>> supplies;
  llvm::DenseSet<Value> supplied, dropped, constant;
  /// For loads and copies that have a witness in their own run.
  llvm::DenseMap<Value, Witness> nearby;
};

class LoadEliminator {
public:
  LoadEliminator(const Graph &graph, Analyses &analyses)
      : graph(graph), memory(Memory::of(graph, analyses)), aliases(memory.aliases()), finder(graph, memory) {}

  Plan run() {
    for (Value id : memory.accessesIn(graph.all())) {
      const Node &node = graph[id];
      finder.refill();
      bool isTransfer = node.op == Op::Call && CallView(graph, id).isPlainTransfer();
      if (node.op == Op::Load && aliases.isConstant(graph.operand(id, 0)) &&
          permitQuietly({graph, id}, "found that {0} reads constant memory"))
        plan.constant.insert(id);
      else if (node.op == Op::Load)
        planLoad(id);
      else if (node.op == Op::Store && graph.isZero(graph.operand(id, 0)))
        planFill(id, aliases.accessOf(id), graph.operand(id, 0));
      else if (isTransfer && CallView(graph, id).isFill())
        planFill(id, Access::ofTransfer(graph, id, 0), graph.operand(id, 1));
      else if (isTransfer)
        planCopy(id);
      if (finder.isSpent() && !plan.supplied.contains(id))
        overBudget({graph, id}, ContentFinder::stepsPerSearch, "steps for a load");
    }
    return std::move(plan);
  }

private:
  bool isUsable(const Witness &witness, Value reader) const {
    return witness.kind != Kind::Copy ||
           memory.isUnwrittenBetween(witness.node, reader, Access::ofTransfer(graph, witness.node, 1));
  }

  bool permitsReplacing(Value load) const { return permit({graph, load}, "replaced {0} by what is known to be there"); }

  std::optional<Witness> lastWriterInRun(Value point, const Access &access) {
    Query query{access};
    bool isClear = false;
    return finder.searchRun(point, query, isClear);
  }

  void planFill(Value id, const Access &access, Value value) {
    std::optional<Witness> witness = finder.mayHaveWitness(id, access) ? lastWriterInRun(id, access) : std::nullopt;
    Value byte = witness && witness->kind == Kind::Fill ? graph.operand(witness->node, 1) : Value();
    if (witness && (byte == value || (graph.isZero(value) && (witness->kind == Kind::Zero || graph.isZero(byte)))) &&
        permit({graph, id}, "removed {0}, which writes what is there"))
      plan.dropped.insert(id);
  }

  void planCopy(Value id) {
    std::optional<Witness> witness = lastWriterInRun(id, Access::ofTransfer(graph, id, 1));
    if (!witness || !permitQuietly({graph, id}, "looked through {0} at what it copies"))
      return;
    if (witness->kind == Kind::Undefined)
      plan.dropped.insert(id);
    else if (witness->kind == Kind::Fill ||
             (witness->kind == Kind::Copy && isUsable(*witness, id) &&
              !aliases.mayAlias(Access::ofTransfer(graph, id, 0), Access::ofTransfer(graph, witness->node, 1))))
      plan.nearby.try_emplace(id, *witness);
  }

  void planLoad(Value load) {
    Query query{aliases.accessOf(load), graph[load].type, graph[load].align()};
    if (!query.isSized() || !finder.mayHaveWitness(load, query))
      return;
    // Back along the one way in, to where paths meet.
    Value point = load, label;
    ContentFinder::Findings findings(graph);
    for (bool isClear = true;;) {
      std::optional<Witness> witness = finder.searchRun(point, query, isClear);
      if (witness && point == load && isUsable(*witness, load) && permitsReplacing(load))
        plan.nearby.try_emplace(load, *witness);
      else if (witness && witness->kind != Kind::Copy && permitsReplacing(load))
        supply(load, {{point, *witness}});
      label = graph.runOf(point);
      if (!isClear || !finder.spend())
        return;
      if (graph.predecessors(label).size() != 1)
        break;
      if (!findings.condition.stepBack(label, 0))
        return;
      std::optional<Query> translated = finder.translate(query, label, 0);
      if (!translated)
        return;
      query = *translated;
      point = graph.predecessors(label)[0];
      findings.visited.emplace_back(point, query);
    }
    planMerge(load, label, query, findings);
  }

  /// What the last iteration has loaded next door takes a register and a move. One such value for a loop may pay.
  bool onlyTradesLoadForMove(Value load, Value label, const ContentFinder::Findings &findings) {
    auto isLoadedInLoop = [&](const auto &found) {
      return found.second.kind == Kind::Load && found.second.node > label;
    };
    return graph.is(label, Op::Theta) && llvm::any_of(findings.witnesses, isLoadedInLoop) &&
           graph.analysis<Loops>().strideOf(graph.operand(load, 0), label).value_or(0) != 0 &&
           !slidingLoops.insert(label).second;
  }

  void planMerge(Value load, Value label, const Query &query, ContentFinder::Findings &findings) {
    Value missing;
    std::optional<Access> missingAddress;
    for (auto [column, exit] : llvm::enumerate(graph.predecessors(label))) {
      std::optional<Query> translated = finder.translate(query, label, column);
      if (finder.searchPaths(exit, *translated, findings))
        continue;
      // Moving a load to a loop's end gains nothing.
      if (std::exchange(missing, exit) || query.restored || (graph.is(label, Op::Theta) && column > 0))
        return;
      missingAddress = translated;
    }
    if (missing) {
      bool isCertain = graph.runOf(load) == label && (!graph.states(load).guard || graph.states(load).guard <= label);
      auto isAtHand = [&](Value part) { return !part || graph.isInScope(part, missing); };
      bool isPassed = llvm::any_of(findings.visited, [&](const auto &visit) { return visit.first == missing; });
      if (!isCertain || isPassed || !isAtHand(missingAddress->base) || !isAtHand(missingAddress->index))
        return;
    }
    if (onlyTradesLoadForMove(load, label, findings) || !permitsReplacing(load))
      return;
    if (missing)
      plan.supplies[missing].push_back({load, std::nullopt, missingAddress});
    supply(load, findings.witnesses);
  }

  void supply(Value load, ArrayRef<std::pair<Value, Witness>> witnesses) {
    plan.supplied.insert(load);
    for (auto [end, witness] : witnesses)
      plan.supplies[end].push_back({load, witness, std::nullopt});
  }

  const Graph &graph;
  const Memory &memory;
  const Aliases &aliases;
  ContentFinder finder;
  llvm::SmallDenseSet<Value, 4> slidingLoops;
  Plan plan;
};

/// A load that each path supplies is read from a variable.
class Forwarder final : public Rewriter {
public:
  Forwarder(const Graph &source, Builder &builder, const Plan &plan) : Rewriter(source, builder), plan(plan) {}

private:
  Variable variableOf(Value load) { return variableFor(load, source[load].type); }
  void supply(Value load, Value value) { builder.draft.assign(variableOf(load), value); }
  llvm::Align sourceAlignment(const Witness &copy) const {
    return llvm::commonAlignment(source[copy.node].call().attributes.getParamAlignment(1).valueOrOne(), copy.offset);
  }

  Value valueFrom(const Witness &witness, Value load) {
    Context &context = builder.context();
    Type *type = source[load].type;
    switch (witness.kind) {
    case Kind::Load:
      return map(witness.node);
    case Kind::Choice:
      return builder.select(map(source.operand(witness.node, 0)), map(witness.options[0]), map(witness.options[1]));
    case Kind::Store:
      return extractBytes(builder, map(source.operand(witness.node, 0)), witness.offset, type);
    case Kind::Fill:
      return repeatByte(builder, map(source.operand(witness.node, 1)), type);
    case Kind::Copy:
      return builder.load(type, builder.offset(map(source.operand(witness.node, 1)), int64_t(witness.offset)),
                          sourceAlignment(witness));
    case Kind::Zero:
      return context.zero(type);
    default:
      return witness.kind == Kind::Undefined ? context.undef(type) : context.poison(type);
    }
  }

  void supplyAt(Value end) {
    auto found = plan.supplies.find(end);
    if (found == plan.supplies.end())
      return;
    for (const auto &[load, witness, address] : found->second) {
      builder.location = source[load].location;
      if (witness) {
        supply(load, valueFrom(*witness, load));
        continue;
      }
      Node node = source[load];
      node.attachments = builder.context().filter(node.attachments, [](unsigned kind) { return !isAliasScope(kind); });
      supply(load, builder.add(node, pointerTo(*address)));
    }
  }

  void visitLabel(Value label) override {
    if (source.is(label, Op::Theta) && builder.isReachable())
      supplyAt(label);
    Rewriter::visitLabel(label);
  }

  void visit(Value id) override {
    if (has(source[id].op, trait::Gamma | trait::End))
      supplyAt(id);
    if (!(source[id].effects & (effect::Reads | effect::Writes)))
      return Rewriter::visit(id);
    builder.location = source[id].location;
    auto near = plan.nearby.find(id);
    if (plan.supplied.contains(id))
      define(id, builder.draft.read(variableOf(id)));
    else if (near != plan.nearby.end() && source.is(id, Op::Load))
      define(id, valueFrom(near->second, id));
    else if (near != plan.nearby.end())
      copyFrom(near->second, id);
    else if (!plan.dropped.contains(id))
      Rewriter::visit(id);
  }

  void copyFrom(const Witness &witness, Value copy) {
    SmallVector<Value, 8> in = mapOperands(copy);
    llvm::Align align = source[copy].call().attributes.getParamAlignment(0).valueOrOne();
    Value from = map(source.operand(witness.node, 1));
    if (witness.kind == Kind::Fill)
      builder.transfer(llvm::Intrinsic::memset, {in[0], align}, {from, {}}, in[2]);
    else
      builder.transfer(llvm::Intrinsic::memcpy, {in[0], align},
                       {builder.offset(from, int64_t(witness.offset)), sourceAlignment(witness)}, in[2]);
  }

  Node adapt(Value id) override {
    Node node = source[id];
    if (node.op == Op::Load && plan.constant.contains(id))
      node.flags |= flag::constantMemory;
    return node;
  }

  const Plan &plan;
};

} // namespace

Progress passes::forward(Workspace &workspace, Symbol &lambda) {
  const Graph &graph = *lambda.graph;
  if (!(graph[Graph::entry].effects & effect::Reads))
    return Progress::None;
  Plan plan = LoadEliminator(graph, workspace.analyses).run();
  if (plan.supplied.empty() && plan.nearby.empty() && plan.dropped.empty() && plan.constant.empty())
    return Progress::None;
  Builder builder(graph, workspace.analyses);
  lambda.setGraph(Forwarder(graph, builder, plan).rewrite());
  return Progress::Open;
}

} // namespace weir

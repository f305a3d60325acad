// Merges what runs that go on at the same label, or that end alike, do last: gamma(f(a), f(b)) becomes f(gamma(a, b)).
// Nodes are numbered by their uses. That says nothing about their values, so what differs between them gets a port.
#include "weir/analysis/cost.h"
#include "weir/analysis/loops.h"
#include "weir/graph/permissions.h"
#include "weir/transform/motion/motion.h"

#include <llvm/ADT/MapVector.h>

namespace weir {
namespace {

constexpr size_t maxRows = 32, maxTails = 256, maxPorts = 32, maxEffects = 48;

/// One value from each tail, all used in the same way.
struct Role {
  bool operator==(const Role &other) const { return members == other.members; }
  bool isUniform() const { return llvm::all_equal(members); }

  SmallVector<Value, 4> members;
  unsigned uses = 1;   ///< By the ends, and by the rows that have been taken.
  bool mustGo = false; ///< No port may carry it, so its own nodes must be merged too.
};

/// One node from each tail, with the roles of its operands.
struct Row {
  Role nodes;
  SmallVector<Role, 3> operands = {};
};

/// What to merge of some runs.
struct Tails {
  SmallVector<Value, 4> ends;
  SmallVector<Role, 4> payload = {}; ///< What the ends pass or return.
  SmallVector<Row, 4> rows = {};     ///< From the last to the first.
  SmallVector<Role, 4> inputs = {};
  int gain = 0;
};

Value targetOf(const Graph &graph, Value end) { return graph.is(end, Op::Exit) ? graph.targetOf(end) : Value(); }

/// The last nodes of a run that have edges of state or guards, from the last to the first.
SmallVector<Value, 8> effectsBefore(const MotionPlan &plan, Value end) {
  SmallVector<Value, 8> effects;
  for (Value id = end.previous();
       id >= plan.graph.straightRun(plan.graph.runOf(end)).first && effects.size() < maxEffects; id = id.previous())
    if (plan.graph[id].effects != 0 && !plan.graph.is(id, Op::FrameJoin) && !plan.fates[id].isTaken)
      effects.push_back(id);
  return effects;
}

/// Takes the best row that nothing left behind depends on, again and again, and keeps as many as gain most.
class TailMatcher {
public:
  TailMatcher(const MotionPlan &plan, ArrayRef<Value> ends)
      : plan(plan), graph(plan.graph), current{SmallVector<Value, 4>(ends)} {}

  Tails run() {
    ArrayRef<Value> ends = current.ends;
    Value target = targetOf(graph, ends[0]);
    for (unsigned i = 0; i < (target ? graph.outputs(target).size() : graph[ends[0]].operandCount); ++i) {
      Role &role = current.payload.emplace_back();
      for (Value end : ends)
        role.members.push_back(
            plan.leaderOf(target ? graph.passed(end, graph.outputs(target)[i]) : graph.operand(end, i)));
      addInput(role);
    }
    for (Value end : ends)
      effects.push_back(effectsBefore(plan, end));
    // A label of the tails' own costs a jump.
    int saved = target && graph.operands(target).size() == ends.size() ? 0 : -1, portsBefore = countPorts();
    Tails best{current.ends};
    while (current.rows.size() < maxRows) {
      std::optional<Row> row = bestRow();
      if (!row)
        break;
      saved += savedBy(*row);
      take(std::move(*row));
      current.gain = saved - std::max(countPorts() - portsBefore, 0) * costOfPort();
      if (current.gain > best.gain && llvm::none_of(current.inputs, [](const Role &role) { return role.mustGo; }))
        best = current;
    }
    if (best.rows.empty() && !current.rows.empty())
      missed({graph, current.rows[0].nodes.members[0]},
             "did not sink {0} below its branch: what differs between the arms costs more than it saves");
    return best;
  }

private:
  int countPorts() const {
    return int(llvm::count_if(current.inputs, [](const Role &role) { return !role.isUniform(); }));
  }
  int costOfPort() const { return int(sizeOfMove * current.ends.size()); }

  int savedBy(const Row &row) const {
    Value first = row.nodes.members[0];
    // The registers that a call clobbers are lost on each path all the same.
    bool calls = has(graph[first].op, trait::Calls) && !CallView(graph, first).intrinsic();
    return int((calls ? 1 + row.operands.size() : sizeOf(graph, first)) * (current.ends.size() - 1));
  }

  void addInput(const Role &role) {
    Role *known = llvm::find(current.inputs, role);
    if (known == current.inputs.end()) {
      current.inputs.push_back(role);
    } else {
      ++known->uses;
      known->mustGo |= role.mustGo;
    }
  }

  void take(Row row) {
    llvm::erase(current.inputs, row.nodes);
    for (auto [remaining, id] : llvm::zip(effects, row.nodes.members))
      llvm::erase(remaining, id);
    for (const Role &operand : row.operands)
      addInput(operand);
    current.rows.push_back(std::move(row));
  }

  std::optional<Row> bestRow() const {
    std::optional<Row> best;
    int bestScore = INT_MIN;
    auto consider = [&](const Role &role) {
      std::optional<Row> row = rowOf(role);
      if (!row)
        return;
      auto isNewPort = [&](const Role &operand) {
        return !operand.isUniform() && !llvm::is_contained(current.inputs, operand);
      };
      int ports = int(llvm::count_if(row->operands, isNewPort)) - (role.uses != 0 ? 1 : 0);
      int score = role.mustGo ? INT_MAX : savedBy(*row) - ports * costOfPort();
      if (score > bestScore) {
        bestScore = score;
        best = std::move(row);
      }
    };
    for (const Role &role : current.inputs)
      consider(role);
    // The last versions of the states are used by the ends too.
    Role successors{.uses = 0};
    for (ArrayRef<Value> remaining : effects)
      if (const Value *last = llvm::find_if(remaining, [&](Value id) { return graph[id].effects & effect::Successor; });
          last != remaining.end())
        successors.members.push_back(*last);
    if (successors.members.size() == effects.size())
      consider(successors);
    return best;
  }

  /// Whether an edge of state or a guard keeps a node before a later one.
  bool mustPrecede(Value id, Value later) const {
    const StateEdges &edges = graph.states(later);
    Value read = graph.states(id)[State::Memory];
    return edges.guard == id || llvm::is_contained(edges.versions, id) ||
           (read && read == edges[State::Memory] && (graph[later].effects & succeeding(State::Memory)));
  }

  /// Whether a node can be the last of its tail.
  bool isFree(Value id, size_t tail, unsigned uses) const {
    if (!graph.straightRun(graph.runOf(current.ends[tail])).contains(id) || has(graph[id].op, trait::Output) ||
        plan.fates[id].isTaken || graph[id].uses != uses || uses == Node::manyUses)
      return false;
    for (Value later : graph[id].effects != 0 ? ArrayRef(effects[tail]) : ArrayRef<Value>()) {
      if (later == id)
        return true;
      if (mustPrecede(id, later))
        return false;
    }
    return graph[id].effects == 0;
  }

  /// A node's operands in the order that best matches those of the row's first node, if it has that one's shape.
  std::optional<SmallVector<Value, 8>> matchOperands(Value first, Value id) const {
    Node shape = graph[id];
    SmallVector<Value, 8> operands(
        llvm::map_range(graph.operands(id), [&](Value operand) { return plan.leaderOf(operand); }));
    if (shape.op == graph[first].op && (has(shape.op, trait::Commutes) || shape.op == Op::ICmp)) {
      auto sameAt = [&](unsigned i, unsigned j) {
        return plan.leaderOf(graph.operand(first, i)) == operands[j] ? 1 : 0;
      };
      if (shape.detail != graph[first].detail || sameAt(0, 1) + sameAt(1, 0) > sameAt(0, 0) + sameAt(1, 1)) {
        std::swap(operands[0], operands[1]);
        shape.detail = shape.op == Op::ICmp ? llvm::CmpInst::getSwappedPredicate(shape.predicate()) : 0;
      }
    }
    auto haveSameType = [&](Value a, Value b) { return graph.typeOf(a) == graph.typeOf(b); };
    if (!haveSameShape(graph[first], shape) || !llvm::equal(graph.operands(first), operands, haveSameType))
      return std::nullopt;
    return operands;
  }

  std::optional<Row> rowOf(const Role &role) const {
    Row row{role};
    for (auto [tail, id] : llvm::enumerate(role.members)) {
      if (!isFree(id, tail, role.uses) || !allows(graph, id, may::Move | may::Merge))
        return std::nullopt;
      std::optional<SmallVector<Value, 8>> operands = matchOperands(role.members[0], id);
      if (!operands)
        return std::nullopt;
      row.operands.resize(operands->size());
      for (auto [operand, value] : llvm::zip(row.operands, *operands))
        operand.members.push_back(value);
    }
    for (auto [position, operand] : llvm::enumerate(row.operands)) {
      operand.mustGo = !operand.isUniform() && !suitsPort(role.members[0], position, operand);
      auto isInTail = [&](auto member) {
        return member.value().isNode() && member.value() > graph.runOf(current.ends[member.index()]);
      };
      if (operand.mustGo && !llvm::all_of(llvm::enumerate(operand.members), isInTail))
        return std::nullopt;
    }
    return row;
  }

  /// Whether an operand that differs between the tails may get a port, and loses little by it.
  bool suitsPort(Value user, unsigned position, const Role &role) const {
    Op op = graph[user].op;
    if (!mayVary(graph, user, position) || op == Op::Generic ||
        !llvm::all_of(role.members, [&](Value value) { return mayPassThroughPort(graph, value); }))
      return false;
    if (has(op, trait::Calls)) {
      CallView call(graph, user);
      return position < call.arguments().size() && (!call.intrinsic() || (call.isPlainTransfer() && position < 2));
    }
    // An address in a slot stays visible to alias analysis, and a constant divisor or offset stays cheap.
    bool hasConstant = llvm::any_of(role.members, [](Value value) { return value.isConstant(); });
    if (op == Op::Load || (op == Op::Store && position == 1) || op == Op::Gep)
      return !hasConstant && llvm::none_of(role.members, [&](Value value) {
        return graph.is(value, Op::Gep) || graph.is(graph.addressOf(value).base, Op::Slot);
      });
    return !hasConstant || op == Op::Store || op == Op::Select || (position == 0 && has(op, trait::Binary));
  }

  const MotionPlan &plan;
  const Graph &graph;
  Tails current;
  SmallVector<SmallVector<Value, 8>, 4> effects; ///< By tail, those that have not been taken.
};

void merge(MotionPlan &plan, const Tails &tails) {
  const Graph &graph = plan.graph;
  if (tails.rows.empty() ||
      !permit({graph, tails.rows[0].nodes.members[0]}, "sank {0} below the branch whose arms end alike"))
    return;
  Value target = targetOf(graph, tails.ends[0]);
  bool isWhole = target && graph.operands(target).size() == tails.ends.size();
  Value label = isWhole ? target : plan.edit.divert(tails.ends);
  if (target)
    plan.changedLabels.insert(target);
  SmallVector<const Role *, 8> roles;
  SmallVector<Value, 8> values;
  for (const Role &input : tails.inputs) {
    const Role *passed = llvm::find(tails.payload, input);
    roles.push_back(&input);
    if (isWhole && passed != tails.payload.end())
      values.push_back(graph.outputs(target)[passed - tails.payload.begin()]);
    else if (input.isUniform())
      values.push_back(input.members[0]);
    else
      values.push_back(plan.edit.addPort(label, graph.typeOf(input.members[0]), input.members));
    for (auto [member, end] : llvm::zip(input.members, tails.ends))
      plan.addedUses.emplace_back(member, graph.runOf(end));
  }
  auto valueOf = [&](const Role &role) {
    return values[llvm::find_if(roles, [&](const Role *each) { return *each == role; }) - roles.begin()];
  };
  for (const Row &row : llvm::reverse(tails.rows)) {
    SmallVector<Value, 8> operands(llvm::map_range(row.operands, valueOf));
    values.push_back(plan.edit.add(Edit::startOf(label), mergeTwins(graph, row.nodes.members), operands));
    roles.push_back(&row.nodes);
    for (Value id : row.nodes.members) {
      plan.fates[id].isTaken = true;
      plan.edit.remove(id);
    }
  }
  SmallVector<Value, 8> results(llvm::map_range(tails.payload, valueOf));
  if (!isWhole)
    return plan.edit.endDiverted(label, mergeTwins(graph, tails.ends), results);
  for (auto [port, result] : llvm::zip(graph.outputs(target), results))
    if (port != result)
      plan.edit.replace(port, result);
}

/// What an end has in common with those that it may be merged with: the last thing done, or else the first passed.
Value sampleOf(const MotionPlan &plan, Value end) {
  const Graph &graph = plan.graph;
  NodeRange run = graph.straightRun(graph.runOf(end));
  for (Value id : run.empty() ? SmallVector<Value, 8>() : effectsBefore(plan, end))
    if (graph[id].effects & effect::Successor)
      return id;
  if (Value target = targetOf(graph, end)) {
    for (Value port : graph.outputs(target))
      if (run.contains(graph.passed(end, port)))
        return graph.passed(end, port);
  }
  return !graph.operands(end).empty() && run.contains(graph.operand(end, 0)) ? graph.operand(end, 0) : Value();
}

/// Merges all of some ends that have a tail or, if that gains more, those that are most alike.
void mergeAmong(MotionPlan &plan, ArrayRef<Value> ends) {
  const Graph &graph = plan.graph;
  llvm::SmallMapVector<std::tuple<unsigned, Type *, Value>, SmallVector<Value, 4>, 4> alike;
  SmallVector<Value, 8> candidates;
  for (Value end : ends) {
    Value sample = sampleOf(plan, end);
    if (!sample)
      continue;
    candidates.push_back(end);
    const Node &node = graph[sample];
    Value callee = has(node.op, trait::Calls) && graph.operands(sample).back().isConstant()
                       ? graph.operands(sample).back()
                       : Value();
    auto &members = alike[{unsigned(graph[end].op) << 8 | unsigned(node.op), Shape(node).type, callee}];
    if (members.size() < maxTails)
      members.push_back(end);
  }
  SmallVector<Tails, 2> parts;
  int gain = 0;
  for (const auto &[key, members] : alike)
    if (members.size() > 1)
      gain += parts.emplace_back(TailMatcher(plan, members).run()).gain;
  if (graph.is(ends[0], Op::Exit) && alike.size() > 1 && candidates.size() <= maxTails)
    if (Tails whole = TailMatcher(plan, candidates).run(); whole.gain > gain)
      return merge(plan, whole);
  for (const Tails &part : parts)
    merge(plan, part);
}

} // namespace

void sinkTails(MotionPlan &plan) {
  const Graph &graph = plan.graph;
  SmallVector<Value, 8> lastEnds;
  for (Value id : graph.all()) {
    Op op = graph[id].op;
    if ((op == Op::Join || op == Op::Handler) && graph.operands(id).size() > 1 &&
        graph.outputs(id).size() <= maxPorts && !leadsToDispatch(graph, id))
      mergeAmong(plan, graph.operands(id));
    else if (has(op, trait::End) && op != Op::Exit)
      lastEnds.push_back(id);
  }
  if (lastEnds.size() > 1)
    mergeAmong(plan, lastEnds);
}

} // namespace weir

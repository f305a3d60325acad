// Moves twins above a gamma if every path out of it runs one. From each twin's run, that it is certain to come spreads
// backward: through exits, and through a gamma once it holds for all of its arms.
#include "weir/analysis/guards.h"
#include "weir/graph/permissions.h"
#include "weir/transform/motion/motion.h"

#include <llvm/ADT/MapVector.h>

namespace weir {
namespace {

/// How many labels the search passes for each twin.
constexpr int stepsPerTwin = 12;

class TwinHoister {
public:
  explicit TwinHoister(MotionPlan &plan)
      : plan(plan), graph(plan.graph), guards(graph), callBefore(graph.size(), Graph::entry) {}

  void run() {
    if (!plan.numbering.twins().empty())
      findCalls();
    for (ArrayRef<Value> numbered : plan.numbering.twins()) {
      // Operands with one number are one value only if they have been hoisted together.
      OperationTable keys;
      SmallVector<SmallVector<Value, 2>, 2> sets;
      for (Value id : numbered) {
        auto isLike = [&](uint32_t set) { return haveSameShape(graph[sets[set][0]], graph[id]); };
        auto addSet = [&] {
          sets.emplace_back();
          return sets.size() - 1;
        };
        if (allows(graph, id, may::Move | may::Merge))
          sets[keys.intern(Shape(graph[id]), keyOf(id), isLike, addSet)].push_back(id);
      }
      for (ArrayRef<Value> twins : sets)
        if (twins.size() > 1)
          hoist(twins);
    }
  }

private:
  /// From a label on, a twin is certain to run.
  struct Certain {
    Value twin; ///< If it is in the label's own run.
    Value call; ///< Where the last call before it is.
  };

  SmallVector<Value, 8> keyOf(Value id) const {
    return plan.numbering.keyOf(id, [&](Value value) { return plan.leaderOf(value); });
  }

  /// Finds the last call of its run that may not return before each node. A node without edges counts as being where it
  /// is first needed.
  void findCalls() {
    Value last = Graph::entry;
    for (Value id : graph.all()) {
      callBefore[id] = last;
      if (has(graph[id].op, trait::Label))
        last = Graph::entry;
      else if (graph[id].effects & effect::MayNotReturn)
        last = id;
    }
    NodeMap<Value> needed(graph.size());
    for (uint32_t i = graph.size(); i-- > 1;) {
      Value id = Value::node(i);
      const Node &node = graph[id];
      if (node.effects == 0 && node.hasValue() && !has(node.op, trait::Output))
        callBefore[id] = std::min(needed[id], callBefore[graph.straightRun(graph.runOf(id)).last]);
      if (node.op != Op::Debug && !has(node.op, trait::Label | trait::Output))
        for (Value operand : graph.operands(id))
          if (operand.isNode() && operand > graph.runOf(id))
            needed[operand] = std::min(needed[operand], callBefore[id]);
    }
  }

  bool isAvailable(Value value, Value gamma) const {
    return value.isConstant() || value == Graph::entry || plan.positionOf(value) == gamma ||
           (has(graph[value].op, trait::Label) ? value < gamma : graph.isInScope(plan.positionOf(value), gamma));
  }

  /// An arm that only ends in `unreachable` needs no twin.
  bool isImpossible(Value arm) const { return graph.is(graph.skipRecords(graph.outputs(arm).last), Op::Unreachable); }

  /// The gammas from which on a twin is certain, each with the last call on the way.
  llvm::SmallMapVector<Value, Value, 4> findGammas(ArrayRef<Value> twins) {
    // A node with an edge of state must run once on each path, and no path may see another's version.
    bool needsOwnPath = (graph[twins[0]].effects & ~effect::Guarded) != 0;
    Value floor = Graph::entry;
    for (Value part : keyOf(twins[0]))
      floor = part.isNode() ? std::max(floor, plan.positionOf(part)) : floor;
    SmallVector<Value, 8> work;
    certain.clear();
    for (Value twin : twins)
      if (certain.try_emplace(graph.runOf(twin), Certain{twin, plan.positionOf(callBefore[twin])}).second)
        work.push_back(graph.runOf(twin));
    llvm::SmallMapVector<Value, Value, 4> gammas;
    llvm::SmallDenseMap<Value, std::pair<size_t, Value>, 8> armsLeft;
    for (int fuel = stepsPerTwin * int(twins.size()); !work.empty() && fuel > 0;) {
      Value label = work.pop_back_val();
      if (label <= floor || graph.is(label, Op::Theta) || (needsOwnPath && graph.predecessors(label).size() > 1))
        continue;
      for (Value last : graph.predecessors(label)) {
        Value call = certain[label].call;
        if (--fuel < 0 || (!graph.is(last, Op::Exit) && !graph.is(last, Op::If) && !graph.is(last, Op::Switch)))
          break;
        if (!graph.is(last, Op::Exit)) {
          auto &[left, latest] = armsLeft.try_emplace(last, countArms(last), call).first->second;
          call = latest = std::max(latest, call);
          if (--left != 0)
            continue;
          gammas[last] = call;
        }
        if (certain.try_emplace(graph.runOf(last), Certain{{}, std::max(call, plan.positionOf(callBefore[last]))})
                .second)
          work.push_back(graph.runOf(last));
      }
    }
    return gammas;
  }

  size_t countArms(Value gamma) {
    auto [entry, isNew] = armCounts.try_emplace(gamma);
    if (isNew)
      entry->second = llvm::count_if(graph.arms(gamma), [&](Value arm) { return !isImpossible(arm); });
    return entry->second;
  }

  /// The first twin on each path out of a gamma, in order. None if another path leads to one of them too.
  SmallVector<Value, 2> twinsAfter(Value gamma) const {
    SmallVector<Value, 2> twins;
    SmallVector<Value, 8> work(graph.arms(gamma));
    llvm::SmallDenseSet<Value, 8> seen;
    while (!work.empty()) {
      Value label = work.pop_back_val();
      if (isImpossible(label) || !seen.insert(label).second)
        continue;
      Value twin = certain.lookup(label).twin;
      if (!graph.isInScope(gamma, label) || (twin && plan.fates[twin].isTaken))
        return {};
      if (twin)
        twins.push_back(twin);
      else
        llvm::append_range(work, graph.successors(graph.straightRun(label).last));
    }
    llvm::sort(twins);
    return twins;
  }

  /// Whether a twin's edges of memory allow it above the gamma.
  bool mayPassMemory(Value twin, Value gamma) const {
    auto isAbove = [&](Value id) { return plan.positionOf(id) <= gamma; };
    auto isReader = [&](Value id) {
      return !has(graph[id].op, trait::Label) && (graph[id].effects & taking(State::Memory)) == effect::Reads;
    };
    Value version = graph.states(twin)[State::Memory];
    if (!version)
      return true;
    if (graph.is(twin, Op::Load))
      return isAbove(plan.memory.lastWriterOf(twin, isAbove));
    if (!(graph[twin].effects & succeeding(State::Memory)))
      return true;
    // It must stay after all that reads the version which it succeeds, also by another name.
    for (;; version = graph.states(graph.operand(version, 0))[State::Memory]) {
      ArrayRef<Value> users = plan.memory.usersOf(version);
      for (const Value *user = llvm::upper_bound(users, gamma); user != users.end() && *user < twin; ++user)
        if (isReader(*user) && !isAbove(*user))
          return false;
      if (version <= gamma || plan.memory.skipLabels(version, State::Memory) == version)
        return true;
    }
  }

  void hoist(ArrayRef<Value> all) {
    auto gammas = findGammas(all).takeVector();
    llvm::sort(gammas);
    for (auto [gamma, call] : gammas) {
      if (!llvm::all_of(keyOf(all[0]), [&](Value part) { return isAvailable(part, gamma); }))
        continue;
      SmallVector<Value, 2> twins = twinsAfter(gamma);
      if (twins.size() < 2 || !llvm::all_of(twins, [&](Value twin) { return mayPassMemory(twin, gamma); }))
        continue;
      // A cheap value is better computed again than kept in a register across a call.
      bool passesCall = call > gamma;
      if (passesCall && (graph[twins[0]].effects == 0 || !guards.isSafeAt(twins[0], gamma)))
        continue;
      if (permit({graph, twins[0]}, "hoisted {0} above the branch whose arms all have it"))
        move(twins, gamma, passesCall);
    }
  }

  void move(ArrayRef<Value> twins, Value gamma, bool isSpeculated) {
    Node merged = mergeTwins(graph, twins);
    plan.edit.change(twins[0], isSpeculated ? withoutClaims(graph.context(), merged) : merged);
    plan.edit.move(twins[0], Edit::before(gamma));
    for (Value twin : twins) {
      plan.fates[twin] = {.leader = twins[0], .hoistedAbove = gamma, .isTaken = true};
      if (twin != twins[0])
        plan.edit.replace(twin, twins[0]);
    }
    for (Value operand : graph.operands(twins[0]))
      plan.addedUses.emplace_back(operand, graph.runOf(gamma));
    if (merged.effects & succeeding(State::Memory))
      plan.writesAbove.insert(gamma);
  }

  MotionPlan &plan;
  const Graph &graph;
  Guards guards;
  NodeMap<Value> callBefore;
  llvm::SmallDenseMap<Value, Certain, 16> certain;
  llvm::DenseMap<Value, size_t> armCounts;
};

} // namespace

void hoistTwins(MotionPlan &plan) { TwinHoister(plan).run(); }

} // namespace weir

// Threads state machines: a loop that branches on ports with few values gets one copy of its body for
// each state that it can reach, and each repeat goes straight to the copy for the next.
#include "weir/analysis/cost.h"
#include "weir/analysis/loops.h"
#include "weir/analysis/predicates.h"
#include "weir/graph/effects.h"

#include "weir/transform/control/thread.h"
#include "weir/transform/scalar/simplify.h"

namespace weir {
namespace {

constexpr size_t maxValuesPerPort = 8, maxStates = 8, maxStatePorts = 3;
constexpr uint32_t maxLoopSize = 400;
/// The attempt copies the whole function several times, which is worth it below -O3 only for a small one.
constexpr uint32_t maxNodesByDefault = 200;
/// Threading a state machine may grow its loop by this much.
constexpr uint32_t growthPercent = 50, freeGrowth = 24;

struct Machine {
  /// The ports that make the state, by position, each with its values.
  SmallVector<std::pair<uint32_t, SmallVector<APInt, 8>>, 2> ports;
  uint32_t size = 0;
};

/// Whether a gamma or select in the nodes chooses by a port, or by comparing it with a constant.
bool steers(const Graph &graph, NodeRange nodes, Value port) {
  return llvm::any_of(nodes, [&](Value id) {
    Op op = graph[id].op;
    return (op == Op::If || op == Op::Switch || (op == Op::ICmp && graph.operand(id, 1).isConstant())) &&
           graph.operand(id, 0) == port;
  });
}

std::optional<Machine> findMachine(const Graph &graph, Value theta) {
  Machine machine;
  NodeRange body = graph.region(theta);
  const Loop &loop = graph.analysis<Loops>()[theta];
  machine.size = loop.size + loop.labels;
  // Any other loop may be one that LLVM vectorizes.
  if (machine.size > maxLoopSize || !loop.isCopyable || (loop.exits.size() == 1 && !loop.makesCalls && !loop.hasSwitch))
    return std::nullopt;
  for (auto [position, port] : llvm::enumerate(graph.outputs(theta)))
    if (graph[port].type->isIntegerTy() && machine.ports.size() < maxStatePorts && steers(graph, body, port))
      if (auto values = traceValues(graph, port).enumerate(maxValuesPerPort); values && !values->empty())
        machine.ports.emplace_back(position, *values);
  return machine.ports.empty() ? std::nullopt : std::optional(machine);
}

class Specializer final : public Simplifier {
public:
  Specializer(const Graph &source, Builder &builder, const llvm::DenseMap<Value, Machine> &machines)
      : Simplifier(source, builder), machines(machines) {
    builder.facts.effort = Facts::Effort::Deep;
  }
  bool hasTooManyStates = false;

private:
  using State = SmallVector<Value, 3>;

  /// Finds out the state port by port, and jumps to its copy.
  void dispatch(SmallVector<Value, 8> passed, size_t decided) {
    if (decided == machine->ports.size()) {
      State state(llvm::map_range(machine->ports, [&](const auto &port) { return passed[port.first]; }));
      auto *known = llvm::find_if(copies, [&](const auto &copy) { return copy.first == state; });
      hasTooManyStates |= known == copies.end() && copies.size() == maxStates;
      if (hasTooManyStates)
        return builder.end({.op = Op::Unreachable});
      return builder.jump(known != copies.end() ? known->second : copies.emplace_back(state, builder.addLabel()).second,
                          passed);
    }
    const auto &[position, options] = machine->ports[decided];
    Value value = passed[position];
    ValueSet possible = builder.facts.valuesAt(value);
    SmallVector<APInt, 8> left(
        llvm::make_filter_range(options, [&](const APInt &option) { return possible.contains(option); }));
    // With no value left it is poison, and any state will do.
    if (left.empty())
      left.push_back(options[0]);
    SmallVector<Value, 0> none;
    for (const APInt &option : left) {
      passed[position] = builder.context().integer(option);
      if (&option == &left.back())
        return dispatch(passed, decided + 1);
      // The port may be poison where it was never looked at.
      std::array arms{builder.addLabel(), builder.addLabel()};
      builder.branch({.op = Op::If}, builder.freeze(builder.compare(llvm::CmpInst::ICMP_EQ, value, passed[position])),
                     arms);
      if (builder.enter(arms[0], none))
        dispatch(passed, decided + 1);
      if (!builder.enter(arms[1], none))
        return;
    }
  }

  bool startNextCopy() {
    if (started == copies.size())
      return false;
    auto [state, label] = copies[started++];
    SmallVector<Value, 8> ports;
    builder.enterIrreducible(label, above, ports);
    for (auto [port, value] : llvm::zip(machine->ports, state))
      ports[port.first] = value;
    for (Value node : source.region(theta))
      forgetLabel(node);
    for (auto [port, value] : llvm::zip(source.outputs(theta), ports))
      define(port, value);
    cursor = theta;
    return true;
  }

  void visitLabel(Value label) override {
    if (auto found = machines.find(label); found != machines.end() && builder.isReachable()) {
      theta = label;
      machine = &found->second;
      SmallVector<Value, 8> inputs = mapInputs(theta);
      above = builder.draft.current();
      dispatch(inputs, 0);
      startNextCopy();
      return;
    }
    if (machine && label == source.region(theta).last) {
      if (startNextCopy())
        return;
      for (const auto &copy : std::exchange(copies, {}))
        builder.closeLoop(copy.second);
      machine = nullptr;
      started = 0;
    }
    Simplifier::visitLabel(label);
  }

  void visit(Value id) override {
    if (machine && source.is(id, Op::Exit) && source.targetOf(id) == theta)
      dispatch(mapPayload(id), 0);
    else
      Simplifier::visit(id);
  }

  const llvm::DenseMap<Value, Machine> &machines;
  const Machine *machine = nullptr;
  Value theta;
  BlockId above = 0;
  SmallVector<std::pair<State, Label>, 8> copies;
  size_t started = 0;
};

uint32_t totalSize(const Graph &graph) {
  uint32_t size = 0;
  for (Value id : graph.all())
    size += sizeOf(graph, id);
  return size;
}

} // namespace

Progress passes::stateMachines(Workspace &workspace, Symbol &lambda) {
  const Graph &graph = *lambda.graph;
  if (!graph.hasLoops() || graph.function().hasOptSize() ||
      (workspace.level != Level::O3 && graph.codeSize() > maxNodesByDefault))
    return Progress::None;

  llvm::DenseMap<Value, Machine> machines;
  uint32_t allowance = 0;
  for (Value id = Graph::entry; id != graph.all().last; id = id.next())
    if (std::optional<Machine> machine = graph.is(id, Op::Theta) ? findMachine(graph, id) : std::nullopt;
        machine && permitQuietly({graph, id}, "tried to thread the states of {0}")) {
      allowance += machine->size * growthPercent / 100 + freeGrowth;
      machines[id] = *machine;
      id = graph.region(id).last;
    }
  if (machines.empty())
    return Progress::None;
  Builder builder(graph, workspace.analyses);
  Specializer specializer(graph, builder, machines);
  Graph specialized = specializer.rewrite();
  if (specializer.hasTooManyStates) {
    overBudget(graph, maxStates, "states of a loop");
    return Progress::None;
  }
  Graph result = [&] {
    Unreported tentative(graph.context());
    return threadToTheEnd(workspace, specialized);
  }();
  if (exceeds(graph, totalSize(result), totalSize(graph) + allowance, "instructions after threading"))
    return Progress::None;
  for (Value id : graph.all())
    if (machines.contains(id))
      remark({graph, id}, "threaded {0}, giving each of its states a copy of the body");
  lambda.setGraph(std::move(result));
  return Progress::Open;
}

} // namespace weir

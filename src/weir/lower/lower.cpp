// One sweep in the kept order. Control is always on a path: the open end of a block, or an edge of a
// terminator that has no block yet. A block is made only when something has to go into it, so an empty
// arm is a direct edge and a label with one exit is nothing at all.
#include "weir/lower/lower.h"

#include "weir/lower/instruction.h"
#include "weir/lower/selector.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/SetVector.h>

namespace weir {
namespace {

using llvm::BasicBlock;

struct Path {
  BasicBlock *block = nullptr;
  llvm::Instruction *terminator = nullptr; ///< If there is no block: these successors of this instruction.
  SmallVector<unsigned, 2> successors = {};
  Value pad = {};                ///< The edge unwinds; its block must start with this landing pad.
  BasicBlock *address = nullptr; ///< The edge is a computed goto; it must lead to this block.
};

/// A path that ends at a label, with a value for each port. Null stands for the path's own landing pad.
struct Arrival {
  Path path;
  SmallVector<llvm::Value *, 4> values;
  llvm::DILocation *location;
};

class Lowerer {
public:
  explicit Lowerer(const Graph &graph)
      : graph(graph), function(graph.function()), values(graph.size(), nullptr), pathIndex(graph.size(), noIndex) {}

  void run() {
    path.block = &function.getEntryBlock();
    for (Value node : graph.all())
      lower(node);
    for (BasicBlock *header : llvm::reverse(irreducibleHeaders))
      eraseEntrySelector(*header);
  }

private:
  llvm::Value *valueOf(Value value) const { return value.isNode() ? values[value] : graph.context()[value].value; }

  SmallVector<llvm::Value *, 8> operandsOf(Value node) const {
    return SmallVector<llvm::Value *, 8>(llvm::map_range(graph.operands(node), [&](Value v) { return valueOf(v); }));
  }

  void lower(Value id) {
    const Node &node = graph[id];
    switch (node.op) {
    case Op::Entry:
    case Op::Port:
    case Op::FrameSplit:
    case Op::FrameJoin:
      break;
    case Op::Parameter:
      values[id] = function.getArg(node.detail);
      break;
    case Op::Outcome:
      values[id] = values[graph.operand(id, 0)];
      break;
    case Op::LandingPad:
      path.pad = id;
      break;
    case Op::Debug:
      records.push_back(id);
      break;
    case Op::Arm:
      path = std::move(paths[pathIndex[id]]);
      if (graph.is(graph.ownerOf(id), Op::Switch) && irreducibleHeaders.contains(path.terminator->getParent()))
        materialize(path);
      break;
    case Op::Handler:
    case Op::Join:
      lowerMerge(id);
      break;
    case Op::Theta:
      lowerTheta(id);
      break;
    case Op::Exit:
      lowerExit(id);
      break;
    case Op::Landmark:
      lowerLandmark(node);
      break;
    default:
      lowerInstruction(id);
    }
  }

  void lowerInstruction(Value id) {
    materialize(path);
    llvm::Instruction *instruction = instructionFor(graph, id, operandsOf(id), path.block);
    instruction->insertInto(path.block, path.block->end());
    values[id] = instruction;
    flushRecords(instruction->getIterator());
    if (has(graph[id].op, trait::Gamma))
      startArms(id, instruction);
  }

  void flushRecords(BasicBlock::iterator before) {
    for (Value record : records) {
      SmallVector<llvm::Value *, 8> operands = operandsOf(record);
      for (auto [operand, original] : llvm::zip(operands, graph.operands(record)))
        if (!operand)
          operand = llvm::PoisonValue::get(graph.typeOf(original));
      path.block->insertDbgRecordBefore(recordFor(graph[record], operands), before);
    }
    records.clear();
  }

  void startArms(Value gamma, llvm::Instruction *terminator) {
    const Node &node = graph[gamma];
    uint32_t first = paths.size();
    for (auto [position, arm] : llvm::enumerate(graph.arms(gamma))) {
      pathIndex[arm] = paths.size();
      paths.push_back(
          {.terminator = terminator, .address = node.op == Op::IndirectBr ? node.addresses()[position] : nullptr});
    }
    for (unsigned successor = 0; successor < terminator->getNumSuccessors(); ++successor) {
      uint32_t arm = node.op == Op::Switch && successor > 0 ? node.cases()[successor - 1].arm : successor;
      paths[first + arm].successors.push_back(successor);
    }
  }

  BasicBlock *addBlock(BasicBlock *reused = nullptr) {
    if (!reused)
      return BasicBlock::Create(function.getContext(), "", &function);
    function.splice(function.end(), &function, reused->getIterator());
    return reused;
  }

  llvm::Instruction *addPad(Value pad, BasicBlock *block) {
    llvm::Instruction *instruction = instructionFor(graph, pad, operandsOf(pad), nullptr);
    instruction->insertInto(block, block->end());
    return instruction;
  }

  /// Gives an edge a block of its own.
  void materialize(Path &edge) {
    if (edge.block)
      return;
    BasicBlock *block = addBlock(edge.address);
    for (unsigned successor : edge.successors)
      edge.terminator->setSuccessor(successor, block);
    if (edge.pad)
      values[edge.pad] = addPad(edge.pad, block);
    edge = {.block = block};
  }

  /// Ends a path in `target`, and extends the phis there. Returns the terminator that leads there.
  llvm::Instruction *connect(Arrival &arrival, BasicBlock *target, ArrayRef<llvm::PHINode *> phis) {
    Path &from = arrival.path;
    // Two arms of one terminator could not pass different values.
    if (!from.block && !phis.empty() && !connected.insert({from.terminator, target}).second)
      materialize(from);
    if (from.block) {
      from = {.terminator = llvm::BranchInst::Create(target, from.block), .successors = {0}};
      from.terminator->setDebugLoc(arrival.location);
    }
    for (unsigned successor : from.successors) {
      from.terminator->setSuccessor(successor, target);
      for (auto [phi, value] : llvm::zip(phis, arrival.values))
        if (phi)
          phi->addIncoming(value, from.terminator->getParent());
    }
    return from.terminator;
  }

  Arrival arrive(Path from, Value label, unsigned column) const {
    Arrival arrival{std::move(from), {}, graph[graph.operand(label, column)].location};
    for (Value port : graph.outputs(label))
      arrival.values.push_back(valueOf(graph.operand(port, column)));
    return arrival;
  }

  llvm::PHINode *addPhi(Value port, BasicBlock *block, unsigned edges) const {
    llvm::PHINode *phi = llvm::PHINode::Create(graph[port].type, edges, "", block);
    decorate(*phi, graph[port]);
    return phi;
  }

  /// Leads paths into one block, with a phi for each port on which they differ.
  Arrival merge(MutableArrayRef<Arrival> arrivals, NodeRange ports, BasicBlock *block) {
    Arrival merged{{.block = block}, arrivals[0].values, nullptr};
    SmallVector<llvm::PHINode *, 8> phis(ports.size(), nullptr);
    for (unsigned i = 0; i < ports.size(); ++i)
      if (llvm::any_of(arrivals, [&](const Arrival &each) { return each.values[i] != merged.values[i]; }))
        merged.values[i] = phis[i] = addPhi(ports[i], block, arrivals.size());
    if (llvm::count(phis, nullptr) == ptrdiff_t(phis.size()))
      phis.clear();
    for (Arrival &arrival : arrivals)
      connect(arrival, block, phis);
    return merged;
  }

  bool canSharePad(const Arrival &a, const Arrival &b) const {
    Value x = a.path.pad, y = b.path.pad;
    return graph[x].detail == graph[y].detail && graph[x].type == graph[y].type &&
           graph.operands(x).drop_front() == graph.operands(y).drop_front() &&
           llvm::equal(a.values, b.values, [](llvm::Value *u, llvm::Value *v) { return !u == !v; });
  }

  /// Turns the unwinding edges into ordinary paths, with one landing pad for all that are alike.
  void mergePads(SmallVectorImpl<Arrival> &arrivals, NodeRange ports) {
    SmallVector<SmallVector<Arrival, 1>, 2> groups;
    for (Arrival &arrival : arrivals) {
      if (!arrival.path.pad)
        continue;
      auto *group = llvm::find_if(groups, [&](const auto &known) { return canSharePad(known[0], arrival); });
      (group == groups.end() ? groups.emplace_back() : *group).push_back(arrival);
    }
    llvm::erase_if(arrivals, [](const Arrival &arrival) { return bool(arrival.path.pad); });
    for (auto &group : groups) {
      Value pad = group[0].path.pad;
      Arrival &merged = arrivals.emplace_back(merge(group, ports, addBlock()));
      llvm::replace(merged.values, static_cast<llvm::Value *>(nullptr),
                    cast<llvm::Value>(addPad(pad, merged.path.block)));
    }
  }

  void lowerMerge(Value label) {
    SmallVector<Arrival, 4> arrivals;
    for (auto [column, exit] : llvm::enumerate(graph.operands(label)))
      arrivals.push_back(arrive(std::move(paths[pathIndex[exit]]), label, column));
    if (arrivals.empty())
      return;
    NodeRange ports = graph.outputs(label);
    mergePads(arrivals, ports);
    if (arrivals.size() > 1) {
      BasicBlock *address = nullptr;
      for (Arrival &arrival : arrivals)
        if (arrival.path.address && address)
          materialize(arrival.path);
        else if (arrival.path.address)
          address = arrival.path.address;
      arrivals[0] = merge(arrivals, ports, addBlock(address));
    }
    path = std::move(arrivals[0].path);
    for (auto [port, value] : llvm::zip(ports, arrivals[0].values))
      values[port] = value;
  }

  /// Leaves the current path. The debug records of an edge that gets no block are dropped,
  /// since they must not change the code.
  Path takePath(bool mayStaySpecial) {
    if (!mayStaySpecial && (path.pad || path.address))
      materialize(path);
    if (path.block)
      flushRecords(path.block->end());
    records.clear();
    return std::exchange(path, {});
  }

  void lowerLandmark(const Node &node) {
    Arrival arrival{takePath(false), {}, nullptr};
    path.block = addBlock(node.landmark());
    connect(arrival, path.block, {});
  }

  void lowerTheta(Value theta) {
    Arrival input = arrive(takePath(false), theta, 0);
    values[theta] = path.block = addBlock();
    SmallVector<llvm::PHINode *, 8> phis;
    for (Value port : graph.outputs(theta))
      values[port] = phis.emplace_back(addPhi(port, path.block, graph.operands(theta).size()));
    connect(input, path.block, phis);
    if (graph[theta].loop().isIrreducible)
      irreducibleHeaders.insert(path.block);
  }

  bool hasOptions(Value theta) const { return !graph[theta].loop().options().empty(); }

  void lowerExit(Value exit) {
    Value target = graph.targetOf(exit);
    if (!graph.is(target, Op::Theta)) {
      pathIndex[exit] = paths.size();
      paths.push_back(takePath(true));
      return;
    }
    llvm::MDNode *loop = graph[target].loop().id;
    // A terminator's options would hold for each loop that it repeats.
    if (auto other = latches.find(path.terminator);
        other != latches.end() && other->second != target && (hasOptions(target) || hasOptions(other->second)))
      materialize(path);
    Arrival repeat = arrive(takePath(false), target, graph[exit].detail);
    SmallVector<llvm::PHINode *, 8> phis;
    for (Value port : graph.outputs(target))
      phis.push_back(cast<llvm::PHINode>(values[port]));
    llvm::Instruction *latch = connect(repeat, cast<BasicBlock>(values[target]), phis);
    latches[latch] = target;
    if (loop)
      latch->setMetadata(llvm::LLVMContext::MD_loop, loop);
  }

  const Graph &graph;
  llvm::Function &function;
  NodeMap<llvm::Value *> values;
  Path path;
  /// The paths that wait: for an arm to be lowered, or at an exit for its label.
  SmallVector<Path, 8> paths;
  NodeMap<uint32_t> pathIndex;
  SmallVector<Value, 8> records;
  llvm::SmallDenseSet<std::pair<llvm::Instruction *, BasicBlock *>, 8> connected;
  llvm::SmallDenseMap<llvm::Instruction *, Value, 4> latches; ///< With the theta that each repeats.
  llvm::SetVector<BasicBlock *> irreducibleHeaders;
};

void eraseRemovedSymbols(Program &program) {
  for (Symbol &symbol : program.symbols) {
    if (!symbol.isRemoved)
      continue;
    if (auto *variable = dyn_cast<llvm::GlobalVariable>(symbol.global))
      variable->setInitializer(nullptr);
    else if (symbol.function())
      symbol.function()->dropAllReferences();
    else
      symbol.global->dropAllReferences();
  }
  for (Symbol &symbol : program.symbols) {
    if (!symbol.isRemoved)
      continue;
    symbol.global->removeDeadConstantUsers();
    // Metadata that names it becomes null, which is all that some kinds allow in its place.
    if (!symbol.global->use_empty())
      symbol.global->replaceAllUsesWith(llvm::PoisonValue::get(symbol.global->getType()));
    symbol.global->eraseFromParent();
  }
}

} // namespace

void lower(Program &program) {
  // Erasing a block destroys its address, which other graphs may hold: that waits until all are lowered.
  SmallVector<llvm::Function *, 0> withLabels;
  for (Symbol &symbol : program.symbols) {
    if (!symbol.graph || symbol.keepsBody)
      continue;
    if (symbol.function()->size() > 1)
      withLabels.push_back(symbol.function());
    Lowerer(*symbol.graph).run();
    symbol.graph.reset();
  }
  // A label whose address is taken but that can no longer run is still empty.
  for (llvm::Function *function : withLabels)
    for (BasicBlock &block : llvm::make_early_inc_range(*function))
      if (block.empty())
        block.eraseFromParent();
  eraseRemovedSymbols(program);
}

} // namespace weir

// Replays the graph in its kept order, sharing no code with sealing, and compares each edge with
// what the rules call for at that point.
#include "weir/graph/verify.h"

#include "weir/graph/call.h"
#include "weir/graph/permissions.h"
#include "weir/graph/textbook.h"

#include <llvm/ADT/Twine.h>

namespace weir {
namespace {

class Verifier {
public:
  explicit Verifier(const Graph &graph) : graph(graph) {}

  llvm::Error run() {
    require(graph.size() > 0 && graph.is(Graph::entry, Op::Entry), "nesting", "the graph must start with its entry");
    for (Value id : graph.all()) {
      if (!failure.empty())
        break;
      node = id;
      checkNesting();
      if (failure.empty())
        checkOperands();
      if (failure.empty())
        checkTypes();
      if (failure.empty())
        checkPermissions();
      checkStates();
      require(!failure.empty() || !graph.isTextbook() || !isTaggedExit(graph, node), "textbook",
              "the textbook form has no such exit");
    }
    require(open.empty() && hasEnded, "nesting", "the last region does not end");
    return failure.empty() ? llvm::Error::success() : llvm::createStringError(failure);
  }

private:
  struct Structure {
    Value node, outerRegion;
    StateEdges inside;
  };

  void require(bool holds, const char *rule, const char *explanation) {
    if (!holds && failure.empty())
      failure = (llvm::Twine("rule '") + rule + "' is broken at %" + llvm::Twine(node.index()) + " in @" +
                 graph.function().getName() + ": " + explanation)
                    .str();
  }

  Op op() const { return graph[node].op; }
  bool continuesStructure() const { return op() == Op::Arm || op() == Op::Handler || op() == Op::Join; }

  void checkNesting() {
    require(op() != Op::Assign && op() != Op::Read, "sealed", "variables exist only in drafts");
    if (node == Graph::entry)
      return;
    Op previous = graph[node.previous()].op;
    if (continuesStructure()) {
      require(!open.empty() && graph.ownerOf(node) == open.back().node, "nesting", "the label has the wrong owner");
      require(has(previous, trait::Gamma) ? op() == Op::Arm : hasEnded, "nesting", "the region before does not end");
      require(has(previous, trait::Gamma) || graph.region(region).last == node, "nesting",
              "a region's interval is wrong");
      if (!failure.empty())
        return;
      region = open.back().outerRegion;
    } else {
      require(!hasEnded && !has(previous, trait::Gamma), "nesting", "the node is in no region");
    }
    require(graph.regionOf(node) == region, "nesting", "the node names the wrong region");
    require(!has(op(), trait::Output) || has(previous, trait::Output | trait::Label) || previous == Op::FrameSplit,
            "ports", "an output must follow its label");
    require(op() != Op::Slot || graph.slots().contains(node), "frame", "a slot must come from the frame's one split");
    require(op() != Op::Exit || isValidTarget(graph.targetOf(node)), "exit", "the tag is not one of a node around it");
    hasEnded = has(op(), trait::End) || (op() == Op::Join && graph.operands(node).empty());
    if (has(op(), trait::Label))
      label = node;
  }

  bool isValidTarget(Value target) const {
    if (!target.isNode() || target.index() >= graph.size())
      return false;
    ArrayRef<Value> exits = graph.operands(target);
    if (graph[node].detail >= exits.size() || exits[graph[node].detail] != node)
      return false;
    if (graph.is(target, Op::Theta))
      return graph.region(target).contains(node);
    return (graph.is(target, Op::Handler) || graph.is(target, Op::Join)) && graph.ownerOf(target) < node &&
           node < target;
  }

  void checkOperands() {
    ArrayRef<Value> operands = graph.operands(node);
    for (Value operand : operands)
      require(operand.isConstant() || (operand.isNode() && operand.index() < graph.size()), "scope",
              "an operand is missing");
    require(op() != Op::Port || operands.size() == graph.operands(label).size(), "ports",
            "a port needs one operand for each exit to its label");
    if (!failure.empty())
      return;
    for (auto [i, operand] : llvm::enumerate(operands)) {
      if (has(op(), trait::Label))
        require(operand == node || (graph.is(operand, Op::Exit) && graph.targetOf(operand) == node), "exit",
                "a label lists an exit that goes elsewhere");
      else if (op() == Op::Debug)
        require(operand.isConstant() || operand < node, "scope", "a debug record precedes its value");
      else
        require(graph.isInScope(operand, op() == Op::Port ? graph.operand(label, i) : node), "scope",
                "an operand is not in scope");
    }
  }

  void checkTypes() {
    ArrayRef<Value> operands = graph.operands(node);
    auto allHave = [&](ArrayRef<Value> values, Type *type) {
      return llvm::all_of(values, [&](Value value) { return graph.typeOf(value) == type; });
    };
    bool agree = true;
    if (op() == Op::Port || has(op(), trait::Binary))
      agree = allHave(operands, graph[node].type);
    else if (op() == Op::Select)
      agree = allHave(operands.drop_front(), graph[node].type);
    else if (op() == Op::ICmp || op() == Op::FCmp)
      agree = allHave(operands, graph.typeOf(operands[0]));
    else if (op() == Op::Return)
      agree = allHave(operands, graph.function().getReturnType());
    else if (op() == Op::If)
      agree = graph.typeOf(operands[0])->isIntegerTy(1);
    else if (op() == Op::Load || op() == Op::Store)
      agree = graph.typeOf(operands.back())->isPointerTy();
    else if (has(op(), trait::Cast))
      agree = llvm::CastInst::castIsValid(llvm::Instruction::CastOps(opcodeOf(op())), graph.typeOf(operands[0]),
                                          graph[node].type);
    else if (has(op(), trait::Calls))
      for (auto [type, operand] : llvm::zip(graph[node].call().type->params(), operands))
        agree &= graph.typeOf(operand) == type;
    require(agree, "types", "an operand has the wrong type");
  }

  void checkPermissions() {
    if (has(op(), trait::Label) || op() == Op::Debug)
      return;
    for (auto [position, operand] : llvm::enumerate(graph.operands(node))) {
      bool isChoice = graph.is(operand, Op::Port) || graph.is(operand, Op::Select);
      require(!isChoice || !mustBeNamed(graph, node, position), "permissions",
              "an operand that must be named comes through a port or select");
      require(op() != Op::Port || mayPassThroughPort(graph, operand), "permissions",
              "a port carries a value that none may");
    }
    if (op() == Op::Call && CallView(graph, node).isLifetimeMarker())
      require(graph.is(graph.operand(node, 0), Op::Slot) || graph.constant<llvm::PoisonValue>(graph.operand(node, 0)),
              "lifetime", "a marker must name a slot");
    if (op() == Op::LandingPad || op() == Op::Resume) {
      Type *type = graph.typeOf(op() == Op::Resume ? graph.operand(node, 0) : node);
      require(!exceptionType || exceptionType == type, "exceptions",
              "all landing pads and resumes of a function must have one type");
      exceptionType = type;
    }
  }

  void checkStates() {
    if (!failure.empty())
      return;
    bool isStructure = op() == Op::Theta || has(op(), trait::Gamma);
    Effects effects = graph[node].effects;
    if (node == Graph::entry) {
      effects = effect::Successor;
    } else if (continuesStructure()) {
      current = open.back().inside;
      effects = op() == Op::Arm ? 0 : graph[graph.joinOf(open.back().node)].effects;
    } else {
      checkTaken(isStructure ? graph[graph.joinOf(node)].effects : effects);
    }
    if (op() == Op::Theta)
      open.push_back({node, region, current});
    for (State state : allStates)
      if (effects & succeeding(state))
        current[state] = node;
    if (has(op(), trait::Gamma))
      open.push_back({node, region, current});
    if (op() == Op::Join)
      open.pop_back();
    else if (has(op(), trait::Label))
      region = node;
  }

  void checkTaken(Effects takes) {
    const StateEdges &edges = graph.states(node);
    for (State state : allStates) {
      require(edges[state] || !(takes & taking(state)), "state", "the node lacks a state that its effects need");
      require(!edges[state] || edges[state] == current[state], "state",
              "the node takes a version that is not the current one");
    }
    if (!open.empty() && op() != Op::FrameJoin && !has(op(), trait::End))
      require(!(takes & ~graph[graph.joinOf(open.back().node)].effects), "summary",
              "the node around it hides its effects");
    require(bool(edges.guard) == ((takes & effect::Guarded) != 0), "guard",
            "a node has a guard if and only if it may trap");
    if (edges.guard) {
      bool opensRegion = has(graph[edges.guard].op, trait::Label) && !graph.is(edges.guard, Op::Join);
      bool isToken = has(graph[edges.guard].op, trait::Label) || (graph[edges.guard].effects & effect::MayNotReturn);
      require(isToken && edges.guard < node &&
                  (opensRegion ? graph.region(edges.guard).contains(node) : graph.isInScope(edges.guard, node)),
              "guard", "the guard is no control token in scope");
    }
  }

  const Graph &graph;
  std::string failure;
  Value node = Graph::entry, region = Graph::entry, label = Graph::entry;
  bool hasEnded = false;
  Type *exceptionType = nullptr;
  StateEdges current;
  SmallVector<Structure, 16> open;
};

} // namespace

llvm::Error verify(const Graph &graph) { return Verifier(graph).run(); }

llvm::Error verifyReferences(const Program &program, const Symbol &symbol) {
  if (symbol.isRemoved || program.findReferences(symbol) == symbol.references)
    return llvm::Error::success();
  return llvm::createStringError("rule 'references' is broken in @" + symbol.global->getName() +
                                 ": they were not updated, and counts of uses would be wrong");
}

} // namespace weir

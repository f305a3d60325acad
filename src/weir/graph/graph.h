// The graph of one lambda: the data model and its rules. docs/ir.md draws it.
//
// Nodes are kept in preorder, so a region is an interval of ids and every pass is a linear sweep:
//
//   region  := label output* item* end?          (the end is missing only after a node that never completes)
//   item    := node | gamma arm+ handler* join port* | theta-region handler* join port*
//   end     := exit | return | resume | unreachable
//
// A label is a tag. An `exit` may name the join or a later handler of any gamma or theta around it,
// or such a theta itself, which repeats it. A label's operands are the exits that reach it (a theta
// lists itself first, for its input), and each of its ports has one operand for each of them.
//
// Inner regions use outer values directly. A value is in scope from its node to the end of its region.
//
// Effects are ordered by four states. A state operand names the node that yields that version:
// the entry, a successor, or a label that merges versions. A version has any number of readers and,
// on each path, one successor. A gamma or theta takes the states that its regions take, and its join
// yields those that they succeed. A guard names a control token: a label or a node that may not return.
//
// A graph never changes. A pass reads one, and either edits it or writes a Draft, which is sealed into the next.
#pragma once

#include "weir/graph/cache.h"
#include "weir/graph/node.h"

#include <array>

namespace weir {

enum class State : uint8_t { Io, Memory, Frame, Heap };
inline constexpr std::array allStates = {State::Io, State::Memory, State::Frame, State::Heap};

/// The effects that make a node yield a new version of a state.
constexpr Effects succeeding(State state) {
  constexpr std::array<Effects, 4> effects = {effect::Io | effect::MayNotReturn, effect::Writes | effect::MayNotReturn,
                                              effect::Frame, effect::Heap};
  return effects[unsigned(state)];
}

/// The effects that make a node take a state as an operand.
constexpr Effects taking(State state) { return succeeding(state) | (state == State::Memory ? effect::Reads : 0); }

/// A node's state and guard operands. Those that it does not take are empty.
struct StateEdges {
  std::array<Value, 4> versions;
  Value guard;

  Value &operator[](State state) { return versions[unsigned(state)]; }
  Value operator[](State state) const { return versions[unsigned(state)]; }
};

class Graph : public NodeTable {
public:
  static constexpr Value entry = Value::node(0);

  /// Most graphs are only copied, so these edges are threaded when first asked for.
  const StateEdges &states(Value node) const {
    if (edges.empty())
      threadStates();
    return edges[node.index()];
  }

  /// The nodes of a range without debug records, which must never change a decision.
  auto code(NodeRange range) const {
    return llvm::make_filter_range(range, [this](Value id) { return (*this)[id].op != Op::Debug; });
  }
  auto code() const { return code(all()); }

  /// The first node from one on that is no debug record.
  Value skipRecords(Value node) const {
    while (is(node, Op::Debug))
      node = node.next();
    return node;
  }

  /// Calls `visit(user, position, operand)` for each use of a value. Labels and debug records have none.
  template <typename Visit> void forEachUse(Visit visit) const {
    for (Value user : code())
      if (!has((*this)[user].op, trait::Label))
        for (auto [position, operand] : llvm::enumerate(operands(user)))
          visit(user, unsigned(position), operand);
  }

  /// Where a user needs one of its operands: for a port, at the exit that passes it.
  Value placeOfUse(Value user, unsigned position) const {
    return is(user, Op::Port) ? operand(runOf(user), position) : user;
  }

  /// The label of the region that holds a node. For an arm or handler, the region of its owner.
  Value regionOf(Value node) const { return links[node.index()].region; }
  /// The nodes of the region that a label opens, inner regions included.
  NodeRange region(Value label) const { return {label, links[label.index()].end}; }
  /// The same; for a join, the rest of the region that it continues.
  NodeRange extentOf(Value label) const { return {label, region(is(label, Op::Join) ? regionOf(label) : label).last}; }
  /// A gamma or theta with all that it holds, its join and its ports.
  NodeRange wholeOf(Value structure) const { return {structure, outputs(joinOf(structure)).last}; }
  /// The gamma or theta that an arm, handler or join belongs to. A theta belongs to itself.
  Value ownerOf(Value label) const { return links[label.index()].partner; }
  /// The join of a gamma or theta. Its effects sum up those of the whole node; a theta's own are its body's.
  Value joinOf(Value structure) const {
    Value label = is(structure, Op::Theta) ? structure : structure.next();
    return links[label.index()].join;
  }
  Effects effectsOfWhole(Value structure) const { return (*this)[joinOf(structure)].effects; }

  /// The arms of an invoke, and the exception that the second starts with.
  Value normalArmOf(Value invoke) const { return firstArmOf(invoke); }
  Value unwindArmOf(Value invoke) const { return region(normalArmOf(invoke)).last; }
  Value landingPadOf(Value invoke) const { return outputs(unwindArmOf(invoke)).first; }
  /// The arm that an `if` takes when true, or a `switch` by default.
  static Value firstArmOf(Value gamma) { return gamma.next(); }
  /// The node that has the value of a call or invoke. Nothing for an invoke whose value is not used.
  Value resultOf(Value call) const {
    if (!is(call, Op::Invoke))
      return call;
    NodeRange outcome = outputs(normalArmOf(call));
    return outcome.empty() ? Value() : outcome.first;
  }

  Value targetOf(Value exit) const { return links[exit.index()].partner; }
  bool isInScope(Value value, Value user) const {
    return value.isConstant() || (value < user && user < region(regionOf(value)).last);
  }

  /// The ports of a label; for the entry, the parameters; for an invoke's arm, its outcome or landing pad.
  NodeRange outputs(Value label) const {
    Value last = label.next();
    while (last.index() < size() && has((*this)[last].op, trait::Output))
      last = last.next();
    return {label.next(), last};
  }
  /// What an exit passes to one of its target's ports.
  Value passed(Value exit, Value port) const { return operand(port, (*this)[exit].detail); }

  SmallVector<Value, 2> arms(Value gamma) const {
    SmallVector<Value, 2> result;
    for (Value arm = gamma.next(); is(arm, Op::Arm); arm = region(arm).last)
      result.push_back(arm);
    return result;
  }
  /// The fixed slots: the outputs of the frame's one split.
  NodeRange slots() const {
    Value split = outputs(entry).last;
    return is(split, Op::FrameSplit) ? outputs(split) : NodeRange{split, split};
  }
  /// The nodes after a label and its outputs, up to the first gamma, theta or end, which is `last`.
  NodeRange straightRun(Value label) const { return {outputs(label).last, links[label.index()].run}; }
  /// The label whose straight run holds a node or ends with it. For a theta, that of the run before it.
  Value runOf(Value node) const {
    Value before = node.previous();
    return has((*this)[before].op, trait::Label) ? before : links[before.index()].run;
  }
  /// The nodes that end the runs from which a label is reached, by column.
  ArrayRef<Value> predecessors(Value label) const {
    return is(label, Op::Arm) ? ArrayRef(links[label.index()].partner) : operands(label);
  }
  /// The labels that are reached from the node that ends a run.
  SmallVector<Value, 2> successors(Value last) const {
    if (has((*this)[last].op, trait::Gamma))
      return arms(last);
    if (is(last, Op::Exit) || is(last, Op::Theta))
      return {is(last, Op::Exit) ? targetOf(last) : last};
    return {};
  }
  /// The exit that a label leads straight to, with only debug records on the way; else nothing.
  Value immediateExit(Value label) const {
    Value node = skipRecords(outputs(label).last);
    return is(node, Op::Exit) ? node : Value();
  }

  /// Whether there is no gamma or theta.
  bool isStraight() const { return straightRun(entry).last.next() == all().last; }
  /// The number of nodes other than debug records.
  uint32_t codeSize() const { return size() - recordCount; }
  bool followsMustTail(Value end) const {
    do
      end = end.previous();
    while (is(end, Op::FrameJoin) || is(end, Op::Debug));
    return (*this)[end].isMustTail();
  }
  /// Whether it claims to be in the form of textbook.h.
  bool isTextbook() const { return claimsTextbook; }
  uint32_t labels() const { return labelCount; }
  /// The second return of `setjmp` is an edge that no graph has, so no pass that moves nodes runs on such a function.
  bool callsReturnsTwice() const { return hasSecondReturn; }
  uint32_t indirectCalls() const { return indirectCallCount; }
  bool hasLoops() const { return thetaCount != 0; }

  /// An analysis of this graph. It is worked out when first asked for, and kept for as long as the graph.
  template <typename Analysis, typename... Arguments> const Analysis &analysis(Arguments &...arguments) const {
    return cache.get<Analysis>(*this, arguments...);
  }

  /// The one change in place: hints for LLVM's late passes mean nothing to the graph.
  void setLoopId(Value theta, llvm::MDNode *id) {
    nodes[theta.index()].payload = context().keep(LoopShape{id, (*this)[theta].loop().isIrreducible});
  }

private:
  friend class Emitter;
  friend class Edit;
  friend class Wiring;
  using NodeTable::NodeTable;

  struct Links {
    Value region, partner, end, join;
    Value run; ///< For a label, the last node of its run; else the label of the node's run.
  };
  /// Starts a node that has no uses yet.
  Value append(const Node &node, ArrayRef<Value> operands) {
    Value id = push(node, operands);
    nodes.back().uses = 0;
    return id;
  }
  void wire();
  void threadStates() const;

  mutable std::vector<StateEdges> edges;
  std::vector<Links> links;
  uint32_t thetaCount = 0, recordCount = 0, labelCount = 0, indirectCallCount = 0;
  bool claimsTextbook = false, hasSecondReturn = false;
  mutable AnalysisCache cache;
};

} // namespace weir

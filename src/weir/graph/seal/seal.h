// The steps that turn a draft into a graph, in the order in which Draft::seal runs them.
// Each takes time linear in the draft, give or take a logarithm, and none recurses.
#pragma once

#include "weir/graph/draft.h"
#include "weir/graph/tree.h"

namespace weir {

/// Nodes of the draft that stand for another value.
class Substitution {
public:
  explicit Substitution(uint32_t size) : targets(size) {}

  void replace(Value node, Value with) {
    targets.grow(node.index() + 1);
    targets[node] = with;
  }
  bool isReplaced(Value value) const { return targets.covers(value) && targets[value]; }
  Value operator()(Value value) {
    Value root = value;
    while (isReplaced(root))
      root = targets[root];
    while (value != root)
      value = std::exchange(targets[value], root);
    return root;
  }

private:
  NodeMap<Value> targets;
};

/// The draft's control flow, tidied and analysed: no empty block is in the way of an edge, no gamma has
/// two equal arms, and each loop has one header with one edge from outside.
class Flow {
public:
  Flow(Draft &draft, Substitution &substitution);

  struct BlockInfo {
    uint32_t rank = noIndex;               ///< Its position in `order`.
    BlockId loop = 0;                      ///< The header of its innermost loop, or the entry.
    MutableArrayRef<EdgeId> incoming = {}; ///< By the rank of their sources.
  };

  bool isBackEdge(EdgeId edge) const { return info[draft.edges[edge].to].rank <= info[draft.edges[edge].from].rank; }
  bool isHeader(BlockId block) const { return block != 0 && info[block].loop == block; }

  SmallVector<BlockId, 16> order; ///< The reachable blocks, in reverse postorder.
  SmallVector<BlockInfo, 16> info;
  Tree dominators, loops;

private:
  void index();
  bool skipEmptyBlocks();
  bool mergeEqualArms(BlockId id);
  bool findDominators();
  bool giveLoopsOneEntry();
  void findLoops();

  Draft &draft;
  Substitution &substitution;
  SmallVector<EdgeId, 32> incomingEdges; ///< Holds the blocks' lists.
};

/// Sends all edges into the entries of each irreducible loop through one block that selects among them.
void makeReducible(Draft &draft, const Flow &flow);

using PlaceId = uint32_t;

/// The nesting: where each block goes, as a list of straight places in the graph's order.
class Layout {
public:
  Layout(Draft &draft, const Flow &flow);

  struct Place {
    Op label;                             ///< `Exit` if it merely continues the place before it.
    PlaceId region;                       ///< The first place of its region.
    uint32_t structure;                   ///< What its label belongs to; for `Exit`, nothing.
    BlockId block = noIndex;              ///< Its nodes.
    Value output = {};                    ///< An arm's outcome or landing pad.
    EdgeId exit = noIndex;                ///< The edge that it ends with, if that is an exit...
    PlaceId target = noIndex;             ///< ...and the label reached.
    uint32_t opens = noIndex;             ///< The gamma that it ends with.
    PlaceId regionEnd = noIndex;          ///< For the first place of a region.
    SmallVector<PlaceId, 2> sources = {}; ///< Where its ports' operands are used, by column.
    SmallVector<Value, 2> ports = {};
    SmallVector<Value, 0> postponed = {}; ///< Nodes of earlier places that come before its own, last first.
  };

  /// A gamma or theta.
  struct Structure {
    Value gamma;    ///< Empty for a theta.
    PlaceId region; ///< The region around it.
    PlaceId first;  ///< Its first arm, or its body.
    PlaceId join = noIndex;
  };

  /// The structure that a place is in, or `noIndex`.
  uint32_t enclosing(PlaceId place) const { return places[places[place].region].structure; }
  bool isInScope(PlaceId definition, PlaceId use) const {
    return definition <= use && use < places[places[definition].region].regionEnd;
  }
  /// Adds a port, with no operands yet, to the label of a place.
  Value addPort(Draft &draft, PlaceId label, Type *type);

  SmallVector<Place, 16> places;
  SmallVector<Structure, 8> structures;
  NodeMap<PlaceId> placeOf; ///< `noIndex` for nodes that cannot run.
  /// The source variables that new ports hold.
  llvm::DenseMap<Value, SmallVector<Draft::Description, 1>> described;
};

/// Replaces each read of a variable by the value assigned last, through ports where paths meet.
void resolveVariables(Draft &draft, Layout &layout, Substitution &substitution);

/// Replaces ports, and cycles of ports, that only ever carry one value.
void removeRedundantPorts(Draft &draft, Layout &layout, Substitution &substitution);

/// Which nodes, gammas and thetas something observable depends on.
/// Computing it applies the substitution to the operands of all that stay.
struct Liveness {
  Liveness(Draft &draft, const Layout &layout, Substitution &substitution, Draft::DeadNodes dead);

  NodeMap<bool> nodes;
  SmallVector<bool, 16> structures;
  uint32_t count = 0; ///< Of the live nodes and the debug records.
  /// Live operands that are out of scope.
  struct Escape {
    Value value, user;
    uint32_t operand;
    PlaceId place;
  };
  SmallVector<Escape, 8> escapes;
};

/// Finds the source variables that the ports from `firstNew` on hold, where the draft's variables did not say.
void describeNewPorts(const Draft &draft, Layout &layout, const Liveness &liveness, Value firstNew);

/// Carries each value that is used outside its region there, through ports.
void routeEscapingValues(Draft &draft, Layout &layout, Liveness &liveness);

/// Moves each value that has no effect past the gammas and thetas of its region that do not need it.
void postponeValues(const Draft &draft, Layout &layout, const Liveness &liveness);

/// Copies the live nodes into a graph, in order.
Graph emit(const Draft &draft, const Layout &layout, const Liveness &liveness, Substitution &substitution);

} // namespace weir

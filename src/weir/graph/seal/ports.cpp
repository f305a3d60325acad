// SSA construction on the nesting. Places are in preorder, so "is the variable assigned inside this
// gamma or theta?" is a search in its sorted assignments, and a lookup steps over whole nodes at once.
// Ports are made on demand, as in Braun et al., "Simple and Efficient Construction of Static Single
// Assignment Form": only where the variable is live.
#include "weir/graph/seal/seal.h"

#include "weir/graph/journal.h"

namespace weir {
namespace {

struct Assignment {
  PlaceId place;
  Value value;
};

/// Finds the value of one variable at a time.
class Reacher {
public:
  Reacher(Draft &draft, Layout &layout) : draft(draft), layout(layout), portAt(layout.places.size()) {
    regions.reset(layout.places.size());
    for (auto [id, place] : llvm::enumerate(layout.places))
      if (id != 0 && place.region == id)
        regions.add(id, layout.structures[place.structure].region);
  }

  /// `assigned` has the last assignment of each place, in order.
  void start(ArrayRef<Assignment> assigned, Value initialValue) {
    for (PlaceId label : labels)
      portAt[label] = {};
    labels.clear();
    assignments = assigned;
    initial = initialValue;
  }

  Value atStartOf(PlaceId place) { return before(place, layout.places[place].region); }
  Value atEndOf(PlaceId place) { return before(place + 1, layout.places[place].region); }

  /// Gives the new ports their operands, which may call for more. Calls `made` with each.
  void finish(llvm::function_ref<void(Value)> made) {
    SmallVector<Value, 8> operands;
    for (size_t i = 0; i < labels.size(); ++i) { // NOLINT(modernize-loop-convert): the list grows
      operands.clear();
      for (PlaceId source : layout.places[labels[i]].sources)
        operands.push_back(atEndOf(source));
      draft.setOperands(portAt[labels[i]], operands);
      made(portAt[labels[i]]);
    }
  }

private:
  /// The value in `region`, after all of its places before `limit`.
  Value before(PlaceId limit, PlaceId region) {
    const auto *later = llvm::partition_point(assignments, [&](const Assignment &a) { return a.place < limit; });
    while (true) {
      const Assignment *last = later == assignments.begin() ? nullptr : later - 1;
      // Nothing happens in the nodes around that hold neither the last assignment nor the next.
      region = regions.nearest(region, [&](PlaceId around) {
        const Layout::Structure *owner = around == 0 ? nullptr : &layout.structures[layout.places[around].structure];
        return !owner || (last && last->place >= owner->region) ||
               (later != assignments.end() && later->place < owner->join);
      });
      if (last && last->place >= region)
        return after(*last, region);
      if (region == 0)
        return initial;
      const Layout::Place &label = layout.places[region];
      const Layout::Structure &owner = layout.structures[label.structure];
      if (label.label == Op::Handler && last && last->place >= owner.first)
        return port(region);
      if (label.label == Op::Theta && later != assignments.end() && later->place < label.regionEnd)
        return port(region);
      // Assignments in the other arms cannot have run.
      if (last && last->place >= owner.first)
        later = std::partition_point(assignments.begin(), later, [&](auto &a) { return a.place < owner.first; });
      region = owner.region;
    }
  }

  /// The value in `region` once its item that holds the assignment has run.
  Value after(const Assignment &assignment, PlaceId region) {
    if (layout.places[assignment.place].region == region)
      return assignment.value;
    PlaceId inner = regions.ancestorAt(layout.places[assignment.place].region, regions.depth(region) + 1);
    return port(layout.structures[layout.places[inner].structure].join);
  }

  Value port(PlaceId label) {
    if (!portAt[label]) {
      portAt[label] = layout.addPort(draft, label, draft.typeOf(initial));
      labels.push_back(label);
    }
    return portAt[label];
  }

  Draft &draft;
  Layout &layout;
  ArrayRef<Assignment> assignments;
  Value initial;
  Tree regions;
  SmallVector<Value, 16> portAt;
  SmallVector<PlaceId, 16> labels;
};

} // namespace

void resolveVariables(Draft &draft, Layout &layout, Substitution &substitution) {
  if (draft.variables.empty())
    return;
  struct Accesses {
    SmallVector<Assignment, 2> assignments;
    SmallVector<Value, 4> reads;
  };
  SmallVector<Accesses, 8> accesses(draft.variables.size());
  for (auto [id, place] : llvm::enumerate(layout.places)) {
    if (place.block == noIndex)
      continue;
    for (Value node : draft.blocks[place.block].body) {
      Op op = draft[node].op;
      if (op != Op::Assign && op != Op::Read)
        continue;
      auto &[assignments, reads] = accesses[draft[node].detail];
      bool isAssignedHere = !assignments.empty() && assignments.back().place == id;
      if (op == Op::Assign && isAssignedHere)
        assignments.back().value = draft.operand(node, 0);
      else if (op == Op::Assign)
        assignments.push_back({PlaceId(id), draft.operand(node, 0)});
      else if (isAssignedHere)
        substitution.replace(node, assignments.back().value);
      else
        reads.push_back(node);
    }
  }

  Reacher reacher(draft, layout);
  for (auto [variable, info] : llvm::enumerate(draft.variables)) {
    reacher.start(accesses[variable].assignments, info.initial);
    for (Value read : accesses[variable].reads)
      substitution.replace(read, reacher.atStartOf(layout.placeOf[read]));
    reacher.finish([&](Value port) {
      if (!info.descriptions.empty())
        layout.described[port].assign(info.descriptions.begin(), info.descriptions.end());
    });
  }
}

/// Past this many rounds the optimistic answer is dropped, and loop ports stay.
static constexpr unsigned maxRedundancyRounds = 8;

// Optimistic, in order, until nothing changes (Simpson, "Value-Driven Redundancy Elimination").
void removeRedundantPorts(Draft &draft, Layout &layout, Substitution &substitution) {
  SmallVector<Value, 32> ports;
  bool hasCycles = false;
  for (const Layout::Place &place : layout.places) {
    for (Value port : place.ports)
      ports.push_back(port);
    hasCycles |= place.label == Op::Theta;
  }
  if (ports.empty())
    return;
  for (Value port : ports)
    for (Value &operand : draft.editOperands(port))
      operand = substitution(operand);

  NodeMap<Value> carried(draft.size()); // Empty until a port is first visited.
  auto sweep = [&] {
    bool changed = false;
    for (Value port : ports) {
      Value only;
      for (Value operand : draft.operands(port)) {
        Value value = draft.is(operand, Op::Port) ? carried[operand] : operand;
        if (value && operand != port && value != port)
          only = !only || only == value ? value : port;
      }
      only = only ? only : port;
      changed |= std::exchange(carried[port], only) != only;
    }
    return changed;
  };
  for (unsigned round = 0; sweep() && hasCycles; ++round)
    if (exceeds(draft, round + 1, maxRedundancyRounds, "rounds to find needless ports")) {
      for (Value port : ports)
        carried[port] = port;
      sweep();
      break;
    }

  for (Layout::Place &place : layout.places)
    llvm::erase_if(place.ports, [&](Value port) {
      if (carried[port] != port)
        substitution.replace(port, carried[port]);
      return carried[port] != port;
    });
}

void routeEscapingValues(Draft &draft, Layout &layout, Liveness &liveness) {
  if (liveness.escapes.empty())
    return;
  llvm::sort(liveness.escapes,
             [](const auto &a, const auto &b) { return std::tie(a.value, a.place) < std::tie(b.value, b.place); });
  Reacher reacher(draft, layout);
  ArrayRef<Liveness::Escape> escapes = liveness.escapes;
  while (!escapes.empty()) {
    Assignment definition{layout.placeOf[escapes[0].value], escapes[0].value};
    reacher.start(definition, draft.context().poison(draft.typeOf(definition.value)));
    for (; !escapes.empty() && escapes[0].value == definition.value; escapes = escapes.drop_front()) {
      Value routed = reacher.atEndOf(escapes[0].place);
      draft.editOperands(escapes[0].user)[escapes[0].operand] = routed;
    }
    reacher.finish([](Value) {});
  }
  liveness.nodes.grow(draft.size(), true);
}

} // namespace weir

// Nests the blocks along the dominator tree, after Ramsey, "Beyond Relooper".
//
//  - A block that leaves a loop is a handler of the outermost theta that it leaves.
//  - A block where edges meet is a handler of its dominator's gamma.
//  - Any other block goes where its one edge starts: into the arm, or straight on.
//
// A node's last handler becomes its join and continues the outer region. A gamma without handlers
// continues with its largest arm, so a row of early exits does not nest.
#include "weir/graph/seal/seal.h"

namespace weir {
namespace {

class Nester {
public:
  Nester(Draft &draft, const Flow &flow, Layout &layout)
      : draft(draft), flow(flow), layout(layout), homes(draft.blocks.size()) {}

  void run() {
    findOwners();
    layout.places.reserve(size_t(2) * flow.order.size());
    addPlace(Op::Entry, 0, noIndex);
    place(0);
    while (!tasks.empty())
      openLabel(tasks.pop_back_val());
    layout.places[0].regionEnd = layout.places.size();
    connectExits();
  }

private:
  struct Home {
    bool hasLabel = false;
    // The handlers of its gamma and of its theta, as lists from the last to the first.
    BlockId gammaHandlers = noIndex, thetaHandlers = noIndex, earlierHandler = noIndex;
    uint32_t dominated = 1;
    PlaceId label = noIndex, theta = noIndex;
  };

  struct Task {
    Op label;
    uint32_t structure;
    uint32_t subject; ///< An arm's edge, or the block of a handler or join.
  };

  void findOwners() {
    for (BlockId block : llvm::drop_begin(flow.order)) {
      BlockId above = flow.dominators.parent(block);
      BlockId loop = flow.isHeader(block) ? flow.loops.parent(block) : flow.info[block].loop;
      BlockId *handlers = nullptr;
      if (flow.info[above].loop != loop)
        handlers = &homes[flow.loops.ancestorAt(flow.info[above].loop, flow.loops.depth(loop) + 1)].thetaHandlers;
      else if (draft.blocks[block].joinOf != noIndex)
        handlers = &homes[draft.blocks[block].joinOf].gammaHandlers;
      else if (flow.info[block].incoming.size() > 1 && !flow.isHeader(block))
        handlers = &homes[above].gammaHandlers;
      if (handlers) {
        homes[block].hasLabel = true;
        homes[block].earlierHandler = std::exchange(*handlers, block);
      }
    }
    for (BlockId block : llvm::reverse(llvm::drop_begin(flow.order)))
      homes[flow.dominators.parent(block)].dominated += homes[block].dominated;
  }

  bool isNested(EdgeId edge) const { return !flow.isBackEdge(edge) && !homes[draft.edges[edge].to].hasLabel; }

  PlaceId addPlace(Op label, PlaceId region, uint32_t structure) {
    layout.places.emplace_back(label, region, structure);
    return layout.places.size() - 1;
  }

  uint32_t addStructure(Value gamma, BlockId handlers) {
    uint32_t structure = layout.structures.size();
    layout.structures.push_back({gamma, layout.places.back().region, PlaceId(layout.places.size())});
    openRegions.push_back(gamma ? noIndex : layout.places.size());
    tasks.push_back({Op::Join, structure, handlers});
    while (handlers != noIndex && (handlers = homes[handlers].earlierHandler) != noIndex)
      tasks.push_back({Op::Handler, structure, handlers});
    return structure;
  }

  BlockId continuationOf(BlockId block) {
    BlockId best = noIndex;
    for (EdgeId edge : draft.edgesOf(block)) {
      BlockId to = draft.edges[edge].to;
      if (isNested(edge) && (best == noIndex || homes[to].dominated >= homes[best].dominated))
        best = to;
      if (best != noIndex && has(draft[draft.blocks[block].body.last].op, trait::Calls))
        break;
    }
    if (best != noIndex)
      homes[best].hasLabel = true;
    return best;
  }

  /// Puts a block, and the blocks that follow straight on, at the end of the last place's region.
  void place(BlockId block) {
    while (true) {
      if (flow.isHeader(block)) {
        uint32_t theta = addStructure({}, homes[block].thetaHandlers);
        homes[block].theta = addPlace(Op::Theta, layout.places.size(), theta);
      } else if (layout.places.back().block != noIndex) {
        addPlace(Op::Exit, layout.places.back().region, noIndex);
      }
      PlaceId here = layout.places.size() - 1;
      const Draft::Block &contents = draft.blocks[block];
      layout.places[here].block = block;
      if (!contents.ports.empty())
        layout.places[here].ports = contents.ports;
      for (Value port : contents.ports)
        layout.placeOf[port] = here;
      for (Value node : NodeRange{contents.body.first, contents.body.last.next()})
        if (!has(draft[node].op, trait::Output))
          layout.placeOf[node] = here;

      Op end = draft[contents.body.last].op;
      if (has(end, trait::Gamma)) {
        BlockId handlers = homes[block].gammaHandlers;
        uint32_t gamma = addStructure(contents.body.last,
                                      handlers != noIndex || draft.keepsShape ? handlers : continuationOf(block));
        layout.places[here].opens = gamma;
        for (EdgeId edge : llvm::reverse(draft.edgesOf(block)))
          tasks.push_back({Op::Arm, gamma, edge});
      }
      if (end != Op::Exit || !follow(contents.firstEdge, block))
        return;
    }
  }

  /// Ends the last place with an exit, unless the edge's target belongs right here.
  bool follow(EdgeId edge, BlockId &next) {
    next = draft.edges[edge].to;
    if (!isNested(edge))
      layout.places.back().exit = edge;
    return isNested(edge);
  }

  void openLabel(Task task) {
    PlaceId here = layout.places.size();
    if (PlaceId previous = std::exchange(openRegions[task.structure], here); previous != noIndex)
      layout.places[previous].regionEnd = here;
    addPlace(task.label, task.label == Op::Join ? layout.structures[task.structure].region : here, task.structure);
    if (task.label == Op::Join)
      layout.structures[task.structure].join = here;

    BlockId block = task.subject;
    if (task.label == Op::Arm) {
      if (Value output = draft.edges[task.subject].output) {
        layout.places[here].output = output;
        layout.placeOf[output] = here;
      }
      if (follow(task.subject, block))
        place(block);
    } else if (block != noIndex) {
      homes[block].label = here;
      place(block);
    }
  }

  /// Lists each label's exits, and puts its ports' operands in that order.
  void connectExits() {
    auto &places = layout.places;
    for (auto [id, place] : llvm::enumerate(places)) {
      if (place.label == Op::Theta)
        place.sources.push_back(id - 1);
      if (place.exit == noIndex)
        continue;
      const Home &home = homes[draft.edges[place.exit].to];
      place.target = flow.isBackEdge(place.exit) ? home.theta : home.label;
      places[place.target].sources.push_back(id);
    }
    SmallVector<Value, 16> operands;
    for (Layout::Place &place : places)
      for (Value port : place.ports) {
        operands.clear();
        for (PlaceId source : place.sources) {
          bool isInput = place.label == Op::Theta && operands.empty();
          EdgeId edge = isInput ? flow.info[place.block].incoming[0] : places[source].exit;
          operands.push_back(draft.operand(port, draft.edges[edge].column));
        }
        draft.setOperands(port, operands);
      }
  }

  Draft &draft;
  const Flow &flow;
  Layout &layout;
  SmallVector<Home, 16> homes;
  SmallVector<Task, 16> tasks;
  SmallVector<PlaceId, 16> openRegions; ///< By structure.
};

} // namespace

Layout::Layout(Draft &draft, const Flow &flow) : placeOf(draft.size(), noIndex) {
  for (unsigned position = 0; position < draft.function().arg_size(); ++position)
    placeOf[Draft::parameter(position)] = 0;
  for (Value slot : draft.slots)
    placeOf[slot] = 0;
  Nester(draft, flow, *this).run();
}

Value Layout::addPort(Draft &draft, PlaceId label, Type *type) {
  Value port = draft.append({.op = Op::Port, .type = type});
  places[label].ports.push_back(port);
  placeOf.grow(draft.size(), noIndex);
  placeOf[port] = label;
  return port;
}

} // namespace weir

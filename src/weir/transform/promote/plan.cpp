#include "weir/transform/promote/plan.h"

#include "weir/graph/journal.h"

namespace weir {

/// SSA can be quadratic. The operands of new ports are limited to a multiple of the graph's size.
static constexpr uint64_t portOperandsPerNode = 2, portOperandsAtLeast = 32768;
/// Those that the graph has already count against it, down to this.
static constexpr uint64_t minBudget = 256;
/// Each eager variable is passed along every edge.
static constexpr size_t maxEagerPieces = 64;

static size_t countValues(ArrayRef<Piece> pieces) {
  return llvm::count_if(pieces, [](const Piece &piece) { return piece.fate == Piece::Fate::Value; });
}

PromotionPlan::PromotionPlan(const Graph &graph, Reach reach, ArrayRef<Value> refuted)
    : uses(graph, reach), graph(graph), reach(reach) {
  if (reach == Reach::Hopeful)
    markHopes(graph, uses, refuted);
  alignSlices(uses);
  budget = portOperandsPerNode * graph.codeSize() + portOperandsAtLeast;
  budget -= std::min(budget - minBudget, uses.portOperands);
  size_t values = 0;
  for (auto [index, object] : llvm::enumerate(uses.objects)) {
    pieces.push_back(takeApart(index));
    values += object.isHoped ? 0 : countValues(pieces.back());
  }
  isEager = reach == Reach::Hopeful && values <= maxEagerPieces;
  for (auto [object, own] : llvm::zip(uses.objects, pieces)) {
    values += object.isHoped ? countValues(own) : 0;
    if (object.isHoped && exceeds({graph, object.id}, values, maxEagerPieces, "pieces in the fixed point"))
      values -= countValues(std::exchange(own, {}));
    if (!own.empty() && !permitQuietly({graph, object.id}, "promoted {0} to values"))
      own.clear();
  }
  dropIncompleteWebs();
  for (auto [object, own] : llvm::zip(uses.objects, pieces)) {
    isEmpty &= own.empty();
    if (object.isHoped && !own.empty())
      obstacles.insert_range(object.obstacles);
  }
}

void PromotionPlan::explain(const OwnObject &object, const char *text) const {
  if (reach != Reach::Hopeful)
    missed({graph, object.id}, text);
}

void PromotionPlan::report() const {
  for (auto [object, own] : llvm::zip(uses.objects, pieces))
    if (!own.empty())
      remark({graph, object.id}, "promoted {0} to values");
}

SmallVector<Piece, 2> PromotionPlan::takeApart(uint32_t index) {
  const OwnObject &object = uses.objects[index];
  if (!object.escapes && !object.isRead && !object.isHoped)
    return {{0, object.size, Piece::Fate::Unused}};
  if (object.isPinned()) {
    if (object.escapes)
      explain(object, "did not promote {0}: its address escapes");
    else if (object.hasTooManySlices)
      overBudget({graph, object.id}, maxSlices, "ways to access a slot");
    else
      explain(object, "did not promote {0}: an access to it has no constant offset and size");
    return {};
  }
  // Until all is inlined, words could hide fields. And what is copied in and out once, `forward` reads through.
  auto isEnd = [&](const ObjectUses::Copy &copy) { return copy.to.object == index || copy.from.object == index; };
  bool inWords = reach == Reach::Hopeful &&
                 (!object.declared || object.transfers > 2 ||
                  (object.transfers != 0 && llvm::any_of(ArrayRef(uses.copies).take_front(maxSlices), isEnd)));
  SmallVector<Piece, 2> own = cutIntoPieces(graph, object, inWords);
  bool staysInMemory = llvm::any_of(own, [](const Piece &piece) { return piece.fate == Piece::Fate::Memory; });
  if (own.empty() || (staysInMemory && (own.size() == 1 || !object.declared))) {
    explain(object, "did not promote {0}: no type suits all accesses to it");
    return {};
  }
  return fitsBudget(index) ? own : SmallVector<Piece, 2>();
}

/// A web's accesses were planned for all of its places, so its slots go together or not at all.
void PromotionPlan::dropIncompleteWebs() {
  auto stays = [&](const ChosenAccess::Place &place) { return pieces[place.position.object].empty(); };
  for (bool hasChanged = true; std::exchange(hasChanged, false);)
    for (Web &web : uses.webs) {
      if (!web.isPossible || llvm::none_of(web.places, stays))
        continue;
      web.isPossible = false;
      hasChanged = true;
      for (const ChosenAccess::Place &place : web.places)
        pieces[place.position.object].clear();
      for (Value access : web.accesses)
        uses.chosen.erase(access);
    }
  for (auto entry = uses.chosen.begin(); entry != uses.chosen.end(); ++entry)
    if (llvm::any_of(entry->second.places, stays))
      uses.chosen.erase(entry);
}

/// An object may need a port at each label of each node around a write, up to one that holds all its accesses.
bool PromotionPlan::fitsBudget(uint32_t index) {
  const OwnObject &object = uses.objects[index];
  charged.grow(graph.size(), noIndex);
  uint64_t cost = 0;
  for (Value writer : object.writers)
    for (Value region = graph.regionOf(writer); region != Graph::entry && cost <= budget;
         region = graph.regionOf(region)) {
      Value owner = graph.ownerOf(region);
      bool holdsAll =
          graph.region(region).contains(object.firstAccess) && graph.region(region).contains(object.lastAccess);
      if ((holdsAll && region != owner) || std::exchange(charged[owner], index) == index)
        break;
      cost += exitsInto(owner);
      if (holdsAll)
        break;
    }
  bool fits = !exceeds({graph, object.id}, cost, budget, "operands of new ports");
  // An object that does not fit pays too, so that trying cannot be quadratic.
  budget -= fits ? cost : budget / 2;
  return fits;
}

uint32_t PromotionPlan::exitsInto(Value structure) {
  auto [count, isNew] = exitCounts.try_emplace(structure, graph.operands(graph.joinOf(structure)).size());
  if (isNew)
    for (Value label = graph.is(structure, Op::Theta) ? structure : structure.next(); !graph.is(label, Op::Join);
         label = graph.region(label).last)
      count->second += graph.operands(label).size();
  return count->second + 1;
}

} // namespace weir

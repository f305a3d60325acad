// Accesses through the ports and selects that choose among the addresses of slots.
#include "weir/analysis/pointer_use.h"
#include "weir/transform/promote/uses.h"

#include <llvm/ADT/EquivalenceClasses.h>

namespace weir {

static constexpr uint64_t maxSlotBytes = 128;
/// The keys are 0, -1 and so on. No access starts at the first two, so only those can be told from real addresses.
static constexpr size_t maxPlacesBesideOthers = 2;

static auto optionsOf(const Graph &graph, Value choice) {
  return llvm::seq<unsigned>(graph.is(choice, Op::Select) ? 1 : 0, graph[choice].operandCount);
}

void ObjectUses::findWebs(ArrayRef<Value> choices) {
  SmallVector<Operand, 8> entries;
  for (Value choice : choices)
    for (unsigned position : optionsOf(graph, choice))
      if (positionOf(graph.operand(choice, position)).object != noIndex)
        entries.emplace_back(choice, position);
  auto positionAt = [&](Operand entry) { return positionOf(graph.operand(entry.first, entry.second)); };
  for (Operand entry : entries)
    if (Position at = positionAt(entry);
        reach == Reach::Fixed || !at.isExact || objects[at.object].size > maxSlotBytes ||
        graph[entry.first].type->getPointerAddressSpace() != 0 || graph.function().nullPointerIsDefined())
      obstruct(entry.first, entry.second, &OwnObject::escapes);

  // Twice, since a loop's port may name a later one. A web that is not whole by then fails the check of its uses.
  llvm::EquivalenceClasses<Value> members;
  for (Operand entry : entries)
    if (!objects[positionAt(entry).object].isPinned())
      members.insert(entry.first);
  for (unsigned round = 0; round < 2 && !members.empty(); ++round)
    for (Value choice : choices)
      for (unsigned position : optionsOf(graph, choice))
        if (members.contains(graph.operand(choice, position)))
          members.unionSets(graph.operand(choice, position), choice);

  // Here a position's number is that of a web.
  NodeMap<Position> inWebs(members.empty() ? 0 : graph.size());
  for (Value choice : choices)
    if (members.contains(choice)) {
      uint32_t &web = inWebs[members.getLeaderValue(choice)].object;
      if (web == noIndex) {
        web = webs.size();
        webs.emplace_back();
      }
      inWebs[choice].object = web;
    }
  if (!webs.empty()) {
    graph.forEachUse([&](Value user, unsigned position, Value operand) {
      if (operand.isNode() && inWebs[operand].object != noIndex)
        visitWebUse(user, position, inWebs);
    });
    for (Value choice : choices)
      for (unsigned position : optionsOf(graph, choice)) {
        Value option = graph.operand(choice, position);
        uint32_t own = inWebs[choice].object, other = option.isNode() ? inWebs[option].object : noIndex;
        if (other != noIndex && (other != own || !members.contains(option)))
          webs[other].isPossible = false;
        if (own != noIndex)
          visitOption({choice, position}, webs[own], inWebs);
      }
  }
  llvm::SmallDenseSet<Operand, 8> keyed;
  for (Web &web : webs) {
    web.isPossible &= !web.hasOtherPointers || (web.places.size() <= maxPlacesBesideOthers && !web.stepsBack);
    if (!web.isPossible)
      continue;
    addAccessesThrough(web, inWebs);
    keyed.insert_range(llvm::make_first_range(web.keys));
  }
  for (Operand entry : entries)
    if (!keyed.contains(entry))
      obstruct(entry.first, entry.second, &OwnObject::escapes);
}

void ObjectUses::visitWebUse(Value user, unsigned position, NodeMap<Position> &inWebs) {
  using enum PointerUse::Kind;
  Position at = inWebs[graph.operand(user, position)];
  Web &web = webs[at.object];
  PointerUse use(graph, user, position);
  if (Address step = graph.addressOf(user, /*maxDepth=*/1); use.kind == Step && step.isExact) {
    inWebs[user] = {at.object, true, at.offset + step.offset};
  } else if ((use.kind == Load || use.kind == Store) && use.bytes().isSized() &&
             graph.addressOf(graph.operand(user, position)).offset == at.offset &&
             !graph.is(graph.addressOf(graph.operand(user, position)).base, Op::Gep)) {
    web.accesses.push_back(user);
    web.stepsBack |= at.offset < 0;
  } else if (use.kind != Choice) {
    web.isPossible = false;
  }
}

void ObjectUses::visitOption(Operand option, Web &web, const NodeMap<Position> &inWebs) {
  Value pointer = graph.operand(option.first, option.second);
  Position at = positionOf(pointer);
  if (at.object == noIndex || objects[at.object].isPinned()) {
    // Null would be the first key, and no access goes there.
    web.hasOtherPointers |= pointer.isNode() ? inWebs[pointer].object == noIndex
                                             : !graph.constant<llvm::UndefValue>(pointer) && !graph.isZero(pointer);
    return;
  }
  auto *place = llvm::find_if(web.places, [&](const ChosenAccess::Place &each) {
    return each.position.object == at.object && each.position.offset == at.offset;
  });
  if (place == web.places.end() && web.places.size() == maxPlaces) {
    web.isPossible = false;
    return;
  }
  if (place == web.places.end()) {
    Type *type = graph.typeOf(pointer);
    auto *number = llvm::ConstantInt::getSigned(graph.layout().getIntPtrType(type), -int64_t(web.places.size()));
    place = &web.places.emplace_back(at, graph.context().constant(llvm::ConstantExpr::getIntToPtr(number, type)));
  }
  web.keys.emplace_back(option, place->key);
}

void ObjectUses::addAccessesThrough(Web &web, const NodeMap<Position> &inWebs) {
  for (Value access : web.accesses) {
    Value pointer = graph.operands(access).back();
    Type *type = accessedType(graph, access);
    ChosenAccess &choice = chosen[access];
    choice = {.selector = graph.addressOf(pointer).base, .mayBeElsewhere = web.hasOtherPointers};
    for (ChosenAccess::Place place : web.places) {
      place.position.offset += inWebs[pointer].offset;
      // A place that the access does not fit is never the one chosen.
      if (addAccess(access, place.position, graph.storeSize(type), type, graph.is(access, Op::Store)))
        choice.places.push_back(place);
    }
  }
}

} // namespace weir

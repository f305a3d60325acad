// Accesses at constant offsets and by an index. webs.cpp has those through ports and selects.
#include "weir/transform/promote/uses.h"

#include "weir/analysis/allocation.h"
#include "weir/analysis/loops.h"
#include "weir/analysis/pointer_use.h"
#include "weir/graph/call.h"

namespace weir {

static constexpr uint64_t maxHeapBytes = 256, maxElements = 32;
/// More selects than these take longer than the access that they replace.
static constexpr size_t maxPlacesInLoop = 2;

ObjectUses::ObjectUses(const Graph &graph, Reach reach) : graph(graph), reach(reach), positions(graph.size()) {
  SmallVector<Value, 16> choices;
  for (Value id : graph.code({graph.slots().first, graph.all().last})) {
    const Node &node = graph[id];
    bool isPointer = node.type && node.type->isPointerTy();
    if (node.op == Op::Port)
      portOperands += node.operandCount;
    if (isPointer && (node.op == Op::Port || node.op == Op::Select)) {
      choices.push_back(id);
    } else if (!has(node.op, trait::Label)) {
      for (auto [position, operand] : llvm::enumerate(graph.operands(id)))
        if (positionOf(operand).object != noIndex)
          visitUse(id, position);
      if (node.op == Op::Slot ||
          (isPointer && reach == Reach::Hopeful && (node.op == Op::Call || node.op == Op::Outcome)))
        addObject(id);
    }
  }
  findWebs(choices);
}

void ObjectUses::addObject(Value id) {
  bool isSlot = graph.is(id, Op::Slot);
  Allocation allocation(graph, id);
  std::optional<uint64_t> size = isSlot ? graph.sizeOfObject(id) : allocation.plainBytes;
  if (!isSlot && (size.value_or(0) - 1 >= maxHeapBytes ||
                  graph[id].type->getPointerAddressSpace() != graph.layout().getAllocaAddrSpace()))
    return;
  positions[id].object = objects.size();
  objects.push_back({.id = id,
                     .size = size.value_or(0),
                     .declared = isSlot ? graph[id].elementType() : nullptr,
                     .escapes = !isSlot || !size});
  if (allocation.isZeroed)
    objects.back().slices.push_back({0, *size, nullptr, /*reads=*/false, /*writes=*/true});
}

void ObjectUses::obstruct(Value user, unsigned position, bool OwnObject::*reason) {
  OwnObject &object = objects[positionOf(graph.operand(user, position)).object];
  object.*reason = true;
  if (reach == Reach::Hopeful)
    object.obstacles.emplace_back(user, position);
}

bool ObjectUses::addAccess(Value node, Position at, std::optional<uint64_t> bytes, Type *type, bool writes) {
  OwnObject &object = objects[at.object];
  object.isRead |= !writes;
  object.firstAccess = std::min(object.firstAccess, node);
  object.lastAccess = object.lastAccess ? std::max(object.lastAccess, node) : node;
  if (writes)
    object.writers.push_back(node);
  if (!at.isExact || !bytes || at.offset < 0 || *bytes == 0 || *bytes > object.size ||
      uint64_t(at.offset) > object.size - *bytes)
    return false;
  object.slices.push_back({uint64_t(at.offset), at.offset + *bytes, type, !writes, writes,
                           writes && !type && CallView(graph, node).isCopy()});
  return true;
}

/// Gives each element that an indexed access may reach its slice. Returns whether they are few enough to choose among.
bool ObjectUses::addElements(Value id, uint32_t object, Type *type) {
  Access access = Access::of(graph, id);
  auto size = int64_t(objects[object].size);
  if (access.base != objects[object].id || !access.index || !access.isSized() ||
      std::cmp_less(access.scale, access.bytes) || std::cmp_greater(size / access.scale, maxElements))
    return false;
  ChosenAccess choice{access.index, access.extension};
  Type *indexType = graph.layout().getIndexType(graph.typeOf(access.base));
  for (int64_t at = llvm::mod(access.offset, access.scale); at < size; at += access.scale)
    if (Position element{object, true, at}; addAccess(id, element, access.bytes, type, graph.is(id, Op::Store)))
      choice.places.push_back({element, graph.context().integer(indexType, (at - access.offset) / access.scale)});
  size_t most = graph.analysis<Loops>().innermostAround(id) ? maxPlacesInLoop : maxPlaces;
  // With another scale, a product that wraps could reach any byte.
  bool isFew = choice.places.size() - 1 < most && llvm::isPowerOf2_64(access.scale) && objects[object].declared;
  if (isFew)
    chosen.try_emplace(id, std::move(choice));
  return isFew;
}

void ObjectUses::visitUse(Value user, unsigned position) {
  using enum PointerUse::Kind;
  ArrayRef<Value> in = graph.operands(user);
  Position at = positionOf(in[position]);
  PointerUse use(graph, user, position);
  if (use.kind == Step) {
    Address step = graph.addressOf(user, /*maxDepth=*/1);
    positions[user] = {at.object, at.isExact && step.isExact, at.offset + step.offset};
  } else if (use.kind == Load || use.kind == Store) {
    Type *type = accessedType(graph, user);
    if (!addAccess(user, at, graph.storeSize(type), type, use.writes()) &&
        !(reach == Reach::Hopeful && addElements(user, at.object, type)))
      obstruct(user, position, &OwnObject::isIndexed);
  } else if (use.kind == Transfer && positionOf(in[0]).object != positionOf(in[1]).object) {
    const APInt *length = graph.integer(in[2]);
    std::optional<uint64_t> bytes = length ? length->tryZExtValue() : std::nullopt;
    ++objects[at.object].transfers;
    if (!addAccess(user, at, bytes, nullptr, use.writes()))
      obstruct(user, position, &OwnObject::isIndexed);
    else if (Position from = positionOf(in[1]); position == 0 && from.object != noIndex && from.isExact)
      copies.push_back({at, from, *bytes});
  } else if (objects[at.object].declared ? use.kind != Marker : use.kind != Release) {
    obstruct(user, position, &OwnObject::escapes);
  }
}

} // namespace weir

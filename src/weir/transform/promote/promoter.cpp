#include "weir/transform/promote/promoter.h"

#include "weir/analysis/allocation.h"
#include "weir/graph/call.h"

namespace weir {

/// How many loops an address is followed back round.
static constexpr unsigned maxRounds = 8;

Promoter::Promoter(const Graph &source, Builder &builder, const PromotionPlan *given)
    : Simplifier(source, builder), plan(given && !given->isEmpty ? given : nullptr) {
  if (!plan)
    return;
  homes.emplace(source, builder, *plan);
  for (const Web &web : plan->uses.webs)
    if (web.isPossible)
      for (auto [operand, key] : web.keys)
        replaceOperand(operand.first, operand.second, key);
}

void Promoter::visit(Value id) {
  if (!plan || !promoteNode(id))
    Simplifier::visit(id);
}

bool Promoter::promoteNode(Value id) {
  const Node &node = source[id];
  switch (node.op) {
  case Op::Slot:
  case Op::Gep: {
    std::optional<Position> position = plan->positionOf(id);
    if (!position || !plan->uses.objects[position->object].isHoped)
      return position.has_value();
    define(id, builder.add(adapt(id), mapOperands(id)));
    if (node.op == Op::Slot)
      standIns[map(id)] = position->object;
    return true;
  }
  case Op::Debug: {
    std::optional<Position> declared = homes->declaredBy(id);
    if (declared)
      homes->declareRemains(node, *declared);
    return declared.has_value();
  }
  case Op::Load:
  case Op::Store:
    builder.location = node.location;
    return promoteAccess(id);
  case Op::Call:
    builder.location = node.location;
    return promoteCall(id);
  default:
    return false;
  }
}

std::optional<Position> Promoter::resolve(Value pointer) const {
  Address address = builder.draft.addressOf(pointer);
  auto found = standIns.find(address.base);
  if (found == standIns.end() || !address.isExact)
    return std::nullopt;
  return Position{found->second, true, address.offset};
}

bool Promoter::promoteAccess(Value id) {
  if (auto choice = plan->uses.chosen.find(id); choice != plan->uses.chosen.end()) {
    promoteChosen(id, choice->second);
    return true;
  }
  std::optional<Position> at = plan->positionAt(id, source[id].operandCount - 1);
  if (!at && !standIns.empty()) {
    at = resolve(map(source.operands(id).back()));
    if (at && !homes->isWholePiece(*at, accessedType(source, id)))
      return false;
  }
  if (at && source.is(id, Op::Load))
    define(id, homes->load(*at, source[id].type));
  else if (at)
    homes->store(*at, map(source.operand(id, 0)));
  return at.has_value();
}

/// One of the conditions holds.
Value Promoter::accessOneOf(Value id, ArrayRef<ChosenAccess::Place> places, ArrayRef<Value> conditions) {
  Value loaded;
  for (auto [place, condition] : llvm::zip(places, conditions)) {
    if (source.is(id, Op::Store)) {
      homes->store(place.position, map(source.operand(id, 0)), places.size() > 1 ? condition : Value());
      continue;
    }
    Value here = homes->load(place.position, source[id].type);
    loaded = loaded ? builder.select(condition, here, loaded) : here;
  }
  return loaded || source.is(id, Op::Store) ? loaded : builder.context().poison(source[id].type);
}

void Promoter::promoteChosen(Value id, const ChosenAccess &choice) {
  SmallVector<Value, 4> conditions;
  Value isHere = builder.context().boolean(false);
  for (const ChosenAccess::Place &place : choice.places) {
    Value selector = builder.resize(map(choice.selector), source.typeOf(place.key), choice.extension);
    conditions.push_back(builder.compare(llvm::CmpInst::ICMP_EQ, selector, place.key));
    isHere = builder.binary(Op::Or, isHere, conditions.back());
  }
  if (!choice.mayBeElsewhere)
    return define(id, accessOneOf(id, choice.places, conditions));

  Label here = builder.addLabel(), elsewhere = builder.addLabel(), done = builder.addLabel();
  builder.branch({.op = Op::If, .location = source[id].location}, isHere, {here, elsewhere});
  SmallVector<Value, 1> passed;
  for (Label arm : {here, elsewhere})
    if (builder.enter(arm, passed)) {
      Value loaded =
          arm == here ? accessOneOf(id, choice.places, conditions) : builder.add(source[id], mapOperands(id));
      builder.jump(done, source.is(id, Op::Load) ? ArrayRef(loaded) : ArrayRef<Value>());
    }
  builder.enter(done, passed);
  define(id, passed.empty() ? Value() : passed[0]);
}

bool Promoter::promoteCall(Value id) {
  CallView call(source, id);
  if (call.isLifetimeMarker()) {
    std::optional<Position> at = plan->positionAt(id, 0);
    if (!at)
      return false;
    homes->copyMarker(id, at->object);
    // An eager variable would otherwise carry its last value round the loops.
    if (plan->isEager || call.intrinsic() == llvm::Intrinsic::lifetime_start)
      homes->reset(at->object);
    return true;
  }
  if (!call.isPlainTransfer() || (!plan->positionAt(id, 0) && !plan->positionAt(id, 1)))
    return false;
  auto endAt = [&](unsigned i) {
    std::optional<Position> position = plan->positionAt(id, i);
    return Homes::End{position, position ? Value() : map(source.operand(id, i))};
  };
  homes->transfer(id, endAt(0), endAt(1));
  return true;
}

Value Promoter::addCall(Value site, const Node &call, ArrayRef<Value> operands, const Builder::Unwind *unwind) {
  if (!plan || plan->uses.objects.back().declared)
    return Simplifier::addCall(site, call, operands, unwind);
  Allocation allocation(source, site);
  if (std::optional<Position> at = plan->positionOf(source.resultOf(site))) {
    Type *bytes = llvm::ArrayType::get(Type::getInt8Ty(builder.context().llvm()), *allocation.plainBytes);
    Value standIn = builder.slot(bytes, llvm::Align(Allocation::maxAlignment), call.type);
    standIns[standIn] = at->object;
    homes->reset(at->object, allocation.isZeroed);
    return standIn;
  }
  if (allocation.kind == Allocation::Kind::Free && !call.hasValue())
    if (std::optional<Position> at = resolve(map(allocation.released))) {
      homes->reset(at->object);
      return {};
    }
  return Simplifier::addCall(site, call, operands, unwind);
}

SmallVector<Value, 4> Promoter::findRefuted() const {
  if (standIns.empty())
    return {};
  const Draft &draft = builder.draft;
  // For each value and variable, the objects whose addresses it may depend on, as bits.
  SmallVector<Value, 4> hoped;
  NodeMap<uint64_t> dependsOn(draft.size(), 0);
  SmallVector<uint64_t, 8> inVariables(draft.variables.size(), 0);
  for (const OwnObject &object : plan->uses.objects)
    if (object.isHoped)
      hoped.push_back(object.id);
  for (auto [slot, object] : standIns)
    dependsOn[slot] = uint64_t(1) << (llvm::find(hoped, plan->uses.objects[object].id) - hoped.begin());
  uint64_t refuted = 0;
  bool hasChanged = true;
  for (unsigned round = 0; round < maxRounds && std::exchange(hasChanged, false); ++round)
    builder.forEachKeptNode([&](Value id) {
      const Node &node = draft[id];
      if (draft.servesDebugger(id) || (node.op == Op::Assign && builder.isEager(Variable(node.detail))))
        return;
      uint64_t objects = node.op == Op::Read ? inVariables[node.detail] : 0;
      for (Value operand : draft.operands(id))
        objects |= operand.isNode() ? dependsOn[operand] : 0;
      if (node.effects != 0 || node.op == Op::Load || has(node.op, trait::Gamma | trait::End)) {
        refuted |= objects;
        return;
      }
      uint64_t &known = node.op == Op::Assign ? inVariables[node.detail] : dependsOn[id];
      hasChanged |= (objects & ~known) != 0;
      known |= objects;
    });
  SmallVector<Value, 4> objects;
  for (auto [bit, object] : llvm::enumerate(hoped))
    if (hasChanged || (refuted >> bit & 1))
      objects.push_back(object);
  return objects;
}

} // namespace weir

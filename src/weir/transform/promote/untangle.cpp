// Gives `promote` the slots whose accesses choose among a few places: through a pointer that ports and
// selects carry, or through an index into a small array. The choice becomes an integer, and the access
// one for each place. A load selects if all places are in slots. Any other access gets an arm for each, so
// that no store is invented, and a last one that uses the pointer if that may be elsewhere.
#include "weir/analysis/pointer_use.h"
#include "weir/builder/rewriter.h"
#include "weir/graph/call.h"
#include "weir/graph/effects.h"
#include "weir/transform/passes.h"

#include <llvm/ADT/EquivalenceClasses.h>

namespace weir {
namespace {

constexpr size_t maxPlaces = 4;
constexpr uint64_t maxSlotBytes = 128;

/// Ports and selects that pass pointers to each other, with the slots that these may point into.
struct Web {
  bool isPossible = true, hasForeign = false, isIndexed = false;
  SmallVector<Value, 4> places = {}; ///< The slot addresses that flow in.
};

class Plan {
public:
  explicit Plan(const Graph &graph) : graph(graph) {
    for (Value slot : graph.slots())
      classes.insert(slot);
    // Twice, since a loop's port may name a later one.
    for (unsigned round = 0; round < 2; ++round)
      for (Value id : graph.all())
        if (isChoice(id))
          for (Value option : optionsOf(id))
            if (Value root = rootOf(option); classes.contains(root))
              classes.unionSets(root, id);
    graph.forEachUse([&](Value user, unsigned position, Value operand) { visitUse(user, position, operand); });
    for (Value slot : graph.slots())
      webs[classes.getLeaderValue(slot)].isPossible &=
          graph.sizeOfObject(slot).value_or(maxSlotBytes + 1) <= maxSlotBytes;
  }

  bool isEmpty() const {
    return llvm::none_of(webs, [](const auto &entry) {
      return entry.second.isPossible && (entry.second.isIndexed || !entry.second.places.empty());
    });
  }
  bool isChoice(Value id) const {
    return (graph.is(id, Op::Port) || graph.is(id, Op::Select)) && graph[id].type->isPointerTy();
  }
  ArrayRef<Value> optionsOf(Value choice) const {
    return graph.operands(choice).drop_front(graph.is(choice, Op::Select) ? 1 : 0);
  }
  Value rootOf(Value pointer) const { return graph.addressOf(pointer).base; }

  const Web *webOf(Value root) const {
    auto found = classes.contains(root) ? webs.find(classes.getLeaderValue(root)) : webs.end();
    return found != webs.end() && found->second.isPossible ? &found->second : nullptr;
  }

  /// The offsets in its slot that an indexed access may have.
  SmallVector<int64_t, 4> elementsOf(const Access &access) const {
    SmallVector<int64_t, 4> offsets;
    auto size = int64_t(graph.sizeOfObject(access.base).value_or(0));
    if (access.index && access.isSized() && std::cmp_greater_equal(access.scale, access.bytes) &&
        llvm::isPowerOf2_64(access.scale) && size <= access.scale * int64_t(maxPlaces))
      for (int64_t at = access.offset & (access.scale - 1); at + int64_t(access.bytes) <= size; at += access.scale)
        offsets.push_back(at);
    return offsets;
  }

private:
  void visitUse(Value user, unsigned position, Value pointer) {
    Type *type = graph.typeOf(pointer);
    if (!type || !type->isPointerTy())
      return;
    Address address = graph.addressOf(pointer);
    bool isMember = classes.contains(address.base);
    if (isChoice(user) && classes.contains(user)) {
      Web &web = webs[classes.getLeaderValue(user)];
      bool isSlot = graph.is(address.base, Op::Slot);
      web.hasForeign |= !isMember && !graph.constant<llvm::UndefValue>(pointer);
      web.isPossible &= !isMember || (classes.isEquivalent(address.base, user) &&
                                      (isSlot ? address.isExact : pointer == address.base));
      if (isSlot && web.isPossible && !llvm::is_contained(web.places, pointer))
        web.places.push_back(pointer);
      web.isPossible &= web.places.size() <= maxPlaces;
      if (isMember && !classes.isEquivalent(address.base, user))
        webs[classes.getLeaderValue(address.base)].isPossible = false;
    } else if (isMember) {
      Web &web = webs[classes.getLeaderValue(address.base)];
      web.isPossible &= isPlainUse(user, position, address, web);
    }
  }

  bool isPlainUse(Value user, unsigned position, const Address &address, Web &web) const {
    using enum PointerUse::Kind;
    PointerUse use(graph, user, position);
    if (use.kind == Step)
      return rootOf(user) == address.base;
    if (use.kind == Marker || use.kind == Transfer)
      return graph.is(address.base, Op::Slot) && address.isExact && (use.kind == Marker || use.bytes().isSized());
    if (!use.isAccess())
      return false;
    Access access = use.bytes();
    web.isIndexed |= !address.isExact;
    return access.isSized() && (address.isExact || (access.base == address.base && !elementsOf(access).empty()));
  }

  const Graph &graph;
  llvm::EquivalenceClasses<Value> classes;
  llvm::DenseMap<Value, Web> webs;
};

class Untangler final : public Rewriter {
public:
  Untangler(const Graph &source, Builder &builder, const Plan &plan)
      : Rewriter(source, builder), plan(plan), tagType(Type::getInt32Ty(builder.context().llvm())) {}

private:
  struct Place {
    Value condition, pointer;
  };

  /// Which of its web's places a pointer is; one past the last stands for any other pointer.
  Value tagOf(const Web &web, Value pointer) {
    if (Value known = tags.lookup(pointer))
      return known;
    return builder.context().integer(tagType, llvm::find(web.places, pointer) - web.places.begin());
  }

  /// What is left of a pointer once its tag says which slot it is in.
  Value foreignPart(const Web &web, Value pointer) {
    return llvm::is_contained(web.places, pointer) ? builder.context().poison(source.typeOf(pointer)) : map(pointer);
  }

  Value mapPassed(Value port, Value value) override {
    const Web *web = plan.webOf(port);
    if (!web)
      return map(value);
    builder.draft.assign(variableFor(port, tagType), tagOf(*web, value));
    return foreignPart(*web, value);
  }

  void visitLabel(Value label) override {
    Rewriter::visitLabel(label);
    for (Value port : source.outputs(label))
      if (builder.isReachable() && plan.webOf(port))
        tags[port] = builder.draft.read(variableFor(port, tagType));
  }

  void visit(Value id) override {
    ArrayRef<Value> in = source.operands(id);
    builder.location = source[id].location;
    if (const Web *web = source.is(id, Op::Select) ? plan.webOf(id) : nullptr) {
      Value tag = builder.select(map(in[0]), tagOf(*web, in[1]), tagOf(*web, in[2]));
      tags[id] = tag;
      return define(id, builder.select(map(in[0]), foreignPart(*web, in[1]), foreignPart(*web, in[2])));
    }

    Address address = source.is(id, Op::Load) || source.is(id, Op::Store) ? source.addressOf(in.back()) : Address();
    const Web *web = address.base ? plan.webOf(address.base) : nullptr;
    if (!web || (source.is(address.base, Op::Slot) && address.isExact))
      return Rewriter::visit(id);
    SmallVector<Place, 4> places = address.isExact ? placesOf(*web, address, id) : elementsOf(id);
    bool mayBeElsewhere = address.isExact && web->hasForeign;
    if (source.is(id, Op::Load) && !mayBeElsewhere)
      selectAmong(id, places);
    else
      branchAmong(id, places, mayBeElsewhere);
  }

  SmallVector<Place, 4> placesOf(const Web &web, const Address &address, Value access) {
    SmallVector<Place, 4> places;
    for (auto [tag, pointer] : llvm::enumerate(web.places)) {
      Address place = source.addressOf(pointer);
      int64_t offset = place.offset + address.offset;
      // A place that the access does not fit is never the one chosen.
      if (offset >= 0 && offset + Access::of(source, access).bytes <= *source.sizeOfObject(place.base))
        places.push_back({builder.compare(llvm::CmpInst::ICMP_EQ, tags.lookup(address.base),
                                          builder.context().integer(tagType, int64_t(tag))),
                          builder.offset(map(place.base), offset)});
    }
    return places;
  }

  SmallVector<Place, 4> elementsOf(Value id) {
    Access access = Access::of(source, id);
    Type *indexType = source.layout().getIndexType(source.typeOf(access.base));
    Value index = builder.resize(map(access.index), indexType, access.extension);
    SmallVector<Place, 4> places;
    for (int64_t offset : plan.elementsOf(access))
      places.push_back({builder.compare(llvm::CmpInst::ICMP_EQ, index,
                                        builder.context().integer(indexType, (offset - access.offset) / access.scale)),
                        builder.offset(map(access.base), offset)});
    return places;
  }

  void selectAmong(Value load, ArrayRef<Place> places) {
    Value result = builder.context().poison(source[load].type);
    for (auto [condition, pointer] : llvm::reverse(places))
      result = builder.select(condition, builder.load(source[load].type, pointer, llvm::Align()), result);
    define(load, result);
  }

  void branchAmong(Value id, ArrayRef<Place> places, bool mayBeElsewhere) {
    Value otherwise = mayBeElsewhere || places.empty() ? Value() : places.consume_back().pointer;
    Label done = builder.addLabel();
    SmallVector<Value, 1> result;
    auto accessAt = [&](Value pointer) {
      SmallVector<Value, 8> operands = mapOperands(id);
      operands.back() = pointer ? pointer : operands.back();
      Value value = builder.add(source[id], operands);
      builder.jump(done, source.is(id, Op::Load) ? ArrayRef(value) : ArrayRef<Value>());
    };
    for (auto [condition, pointer] : places) {
      std::array arms{builder.addLabel(), builder.addLabel()};
      builder.branch({.op = Op::If, .location = source[id].location}, condition, arms);
      if (builder.enter(arms[0], result))
        accessAt(pointer);
      if (!builder.enter(arms[1], result))
        break;
    }
    if (builder.isReachable())
      accessAt(otherwise);
    builder.enter(done, result);
    define(id, result.empty() ? Value() : result[0]);
  }

  const Plan &plan;
  Type *tagType;
  llvm::DenseMap<Value, Value> tags;
};

} // namespace

Progress passes::untangle(Workspace &workspace, Symbol &lambda) {
  const Graph &graph = *lambda.graph;
  if (graph.slots().empty() || isSanitized(graph.function()))
    return Progress::None;
  Plan plan(graph);
  if (plan.isEmpty())
    return Progress::None;
  Builder builder(graph, workspace.analyses);
  lambda.setGraph(Untangler(graph, builder, plan).rewrite());
  return Progress::Open;
}

} // namespace weir

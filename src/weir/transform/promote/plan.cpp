// A slot can be taken apart if its address only ever feeds loads, stores, copies and fills at constant
// offsets. It is cut wherever an access begins or ends, except inside one whose type cannot be cut.
#include "weir/transform/promote/plan.h"

#include "weir/analysis/pointer_use.h"
#include "weir/graph/call.h"
#include "weir/graph/journal.h"

namespace weir {

/// A slot that is accessed in more distinct ways stays in memory.
static constexpr size_t maxSlices = 256;
/// How far along a chain of copies one slot's cuts are passed on in one run of the pass.
static constexpr unsigned maxCopyRounds = 4;
/// The widest integer that stands for a piece.
static constexpr uint64_t maxIntegerBytes = 16;
/// SSA can be quadratic. The operands of new ports are limited to a multiple of the graph's size.
static constexpr uint64_t portOperandsPerNode = 2, portOperandsAtLeast = 32768;
/// Those that the graph has already count against it, down to this.
static constexpr uint64_t minBudget = 256;

class SlotCutter {
public:
  SlotCutter(const Graph &graph, PromotionPlan &plan) : graph(graph), plan(plan), slots(graph.slots().size()) {}

  void run() {
    for (Value node : graph.code({graph.slots().first, graph.all().last}))
      visit(node);
    for (Slot &slot : slots)
      tidy(slot);
    for (unsigned round = 0; round < maxCopyRounds && shareCuts(); ++round) {
    }
    budget = portOperandsPerNode * graph.codeSize() + portOperandsAtLeast;
    budget -= std::min(budget - minBudget, portOperands);
    for (auto [index, slot] : llvm::enumerate(slots)) {
      SmallVector<Piece, 2> &pieces = plan.pieces[index];
      if (!takeApart(slot, index, pieces) || !permit({graph, graph.slots()[index]}, "promoted {0} to values"))
        pieces.clear();
      plan.isEmpty &= pieces.empty();
    }
  }

private:
  struct Slice {
    uint64_t begin, end;
    Type *type; ///< Null for a copy or a fill.
    bool reads, writes;
    bool isCopiedInto = false;
    uint32_t rank = 0; ///< Breaks ties in sorting.
  };
  struct Slot {
    uint64_t size = 0;
    bool escapes = false, isIndexed = false, isRead = false, hasTooManySlices = false;
    SmallVector<Slice, 4> slices;
    SmallVector<Value, 4> writers;
    Value firstAccess, lastAccess;
  };
  struct Copy {
    PromotionPlan::Position to, from;
    uint64_t bytes;
  };

  bool takeApart(const Slot &slot, uint32_t index, SmallVectorImpl<Piece> &pieces) {
    Value id = graph.slots()[index];
    if (!slot.escapes && !slot.isRead) {
      pieces.push_back({0, slot.size, Piece::Fate::Unused});
      return true;
    }
    if (slot.escapes)
      missed({graph, id}, "did not promote {0}: its address escapes");
    else if (slot.hasTooManySlices)
      overBudget({graph, id}, maxSlices, "ways to access a slot");
    else if (slot.isIndexed)
      missed({graph, id}, "did not promote {0}: an access to it has no constant offset and size");
    else if (!cut(slot, graph[id].elementType(), pieces))
      missed({graph, id}, "did not promote {0}: no type suits all accesses to it");
    else
      return fitsBudget(slot, index);
    return false;
  }

  PromotionPlan::Position positionOf(Value pointer) const {
    return pointer.isNode() ? plan.positions[pointer] : PromotionPlan::Position();
  }

  void escape(Value pointer) {
    if (uint32_t slot = positionOf(pointer).slot; slot != noIndex)
      slots[slot].escapes = true;
  }

  void access(Value node, Value pointer, std::optional<uint64_t> bytes, Type *type, bool writes) {
    PromotionPlan::Position at = positionOf(pointer);
    if (at.slot == noIndex)
      return;
    Slot &slot = slots[at.slot];
    slot.isRead |= !writes;
    slot.firstAccess = std::min(slot.firstAccess, node);
    slot.lastAccess = node;
    if (writes)
      slot.writers.push_back(node);
    if (!at.isExact || !bytes || at.offset < 0 || *bytes == 0 || *bytes > slot.size ||
        uint64_t(at.offset) > slot.size - *bytes)
      slot.isIndexed = true;
    else
      slot.slices.push_back({uint64_t(at.offset), at.offset + *bytes, type, !writes, writes,
                             writes && !type && CallView(graph, node).isCopy()});
  }

  void visit(Value id) {
    const Node &node = graph[id];
    if (node.op == Op::Slot) {
      uint32_t index = id.index() - graph.slots().first.index();
      plan.positions[id].slot = index;
      slots[index].size = graph.sizeOfObject(id).value_or(0);
      slots[index].escapes = !graph.sizeOfObject(id);
    } else if (node.op == Op::Port) {
      portOperands += node.operandCount;
      // A loop's port may name a pointer that comes later.
      for (Value operand : graph.operands(id))
        escape(operand > id && operand.isNode() ? rootOf(operand) : operand);
    } else if (!has(node.op, trait::Label)) {
      for (auto [position, operand] : llvm::enumerate(graph.operands(id)))
        if (positionOf(operand).slot != noIndex)
          visitUse(id, position);
    }
  }

  Value rootOf(Value pointer) const {
    while (graph.is(pointer, Op::Gep))
      pointer = graph.operand(pointer, 0);
    return pointer;
  }

  void visitUse(Value user, unsigned position) {
    using enum PointerUse::Kind;
    ArrayRef<Value> in = graph.operands(user);
    PointerUse use(graph, user, position);
    if (use.kind == Step) {
      Address step = graph.addressOf(user, /*maxDepth=*/1);
      PromotionPlan::Position from = positionOf(in[0]);
      plan.positions[user] = {from.slot, from.isExact && step.isExact, from.offset + step.offset};
    } else if (use.kind == Load || use.kind == Store) {
      Type *type = graph.typeOf(use.kind == Load ? user : in[0]);
      access(user, in[position], graph.storeSize(type), type, use.writes());
    } else if (use.kind == Transfer && positionOf(in[0]).slot != positionOf(in[1]).slot) {
      const APInt *length = graph.integer(in[2]);
      std::optional<uint64_t> bytes = length ? length->tryZExtValue() : std::nullopt;
      access(user, in[position], bytes, nullptr, use.writes());
      if (bytes && position == 0 && positionOf(in[1]).slot != noIndex)
        copies.push_back({positionOf(in[0]), positionOf(in[1]), *bytes});
    } else if (use.kind != Marker) {
      escape(in[position]);
    }
  }

  /// Sorts the slices and merges equal ones. Types are never compared by address, which would vary between runs.
  static void tidy(Slot &slot) {
    if (slot.escapes || slot.isIndexed)
      return;
    for (auto [position, slice] : llvm::enumerate(slot.slices))
      slice.rank = position;
    llvm::sort(slot.slices, [](const Slice &a, const Slice &b) {
      return std::tie(a.begin, a.end, a.rank) < std::tie(b.begin, b.end, b.rank);
    });
    size_t kept = 0;
    for (const Slice &slice : slot.slices) {
      auto sameRange = llvm::reverse(MutableArrayRef(slot.slices).take_front(kept));
      auto twin = llvm::find_if(sameRange, [&](const Slice &other) {
        return other.begin != slice.begin || other.end != slice.end || other.type == slice.type;
      });
      if (twin != sameRange.end() && twin->begin == slice.begin && twin->end == slice.end) {
        twin->reads |= slice.reads;
        twin->writes |= slice.writes;
        twin->isCopiedInto |= slice.isCopiedInto;
      } else {
        slot.slices[kept++] = slice;
      }
    }
    slot.slices.truncate(kept);
    slot.isIndexed = slot.hasTooManySlices = kept > maxSlices;
  }

  /// Cuts both ends of each copy alike, so that it becomes moves of values. Returns whether anything changed.
  bool shareCuts() {
    bool changed = false;
    for (const Copy &copy : copies)
      for (auto [to, from] : {std::pair(copy.to, copy.from), std::pair(copy.from, copy.to)}) {
        Slot &target = slots[to.slot];
        const Slot &origin = slots[from.slot];
        if (target.escapes || target.isIndexed || origin.escapes || origin.isIndexed)
          continue;
        size_t before = target.slices.size();
        for (const Slice &slice : origin.slices)
          if (slice.type && std::cmp_greater_equal(slice.begin, from.offset) && slice.end <= from.offset + copy.bytes)
            target.slices.push_back(
                {slice.begin - from.offset + to.offset, slice.end - from.offset + to.offset, slice.type, false, false});
        tidy(target);
        changed |= target.slices.size() != before;
      }
    return changed;
  }

  bool isCuttable(Type *type) const {
    return !type || (type->isIntegerTy() && graph.layout().typeSizeEqualsStoreSize(type));
  }

  /// The scalar that the slot's own type has at exactly these bytes, or null.
  Type *declaredAt(Type *type, uint64_t offset, uint64_t bytes) const {
    APInt rest(64, offset);
    while (type->isAggregateType() && graph.layout().getGEPIndexForOffset(type, rest)) {
    }
    bool isAllowed = type->isIntOrPtrTy() || !graph.function().hasFnAttribute(llvm::Attribute::NoImplicitFloat);
    return rest.isZero() && isAllowed && type->isSingleValueType() && convertsToInteger(graph.layout(), type) &&
                   graph.storeSize(type) == bytes
               ? type
               : nullptr;
  }

  uint64_t laneBits(Type *type) const {
    return graph.layout().getTypeSizeInBits(type->getScalarType()).getKnownMinValue();
  }

  /// Of two types for the same bytes, the one with narrower lanes keeps poison apart best.
  bool suitsBetter(Type *type, Type *other) const {
    return laneBits(type) != laneBits(other) ? laneBits(type) < laneBits(other) : other->isIntegerTy();
  }

  /// Decides a piece's fate from the slices that overlap it. Returns false if no type suits them all.
  bool decide(Piece &piece, const Slot &slot, Type *declared) const {
    bool isRead = false, isWritten = false, isTyped = false, allConvert = true, allAlike = true;
    bool isCopiedInto = false;
    uint64_t bytes = piece.end - piece.begin, narrowestRead = 8 * bytes;
    for (const Slice &slice : slot.slices) {
      if (slice.end <= piece.begin || slice.begin >= piece.end)
        continue;
      isRead |= slice.reads;
      isWritten |= slice.writes;
      bool isWhole = slice.begin == piece.begin && slice.end == piece.end;
      if (!slice.type) {
        allAlike &= slice.begin <= piece.begin && slice.end >= piece.end && !slice.writes;
        isCopiedInto |= slice.isCopiedInto;
        continue;
      }
      isTyped = true;
      allConvert &= convertsToInteger(graph.layout(), slice.type);
      allAlike &= isWhole && (!piece.type || piece.type == slice.type);
      if (isWhole && (!piece.type || suitsBetter(slice.type, piece.type)))
        piece.type = slice.type;
      if (slice.reads)
        narrowestRead = std::min({narrowestRead, laneBits(slice.type),
                                  8 * (std::min(slice.end, piece.end) - std::max(slice.begin, piece.begin))});
    }
    piece.fate = Piece::Fate::Value;
    piece.type = isTyped ? piece.type : declaredAt(declared, piece.begin, bytes);
    if (!isTyped && (!isRead || !isWritten))
      piece.fate = Piece::Fate::Unused;
    else if (!isTyped && !piece.type && (bytes > 8 || !llvm::isPowerOf2_64(bytes)))
      piece.fate = Piece::Fate::Memory;
    else if (!piece.type && bytes <= maxIntegerBytes)
      piece.type = Type::getIntNTy(graph.context().llvm(), bytes * 8);
    if (piece.fate != Piece::Fate::Value)
      return true;
    // A copy would load whole lanes, and one poisonous byte would spoil what a narrower read wants.
    return piece.type != nullptr &&
           (allAlike || (allConvert && !(isCopiedInto && narrowestRead < laneBits(piece.type))));
  }

  bool cut(const Slot &slot, Type *declared, SmallVectorImpl<Piece> &pieces) const {
    SmallVector<uint64_t, 16> cuts{0, slot.size};
    for (const Slice &slice : slot.slices)
      cuts.append({slice.begin, slice.end});
    llvm::sort(cuts);
    cuts.erase(llvm::unique(cuts), cuts.end());
    for (const Slice &slice : slot.slices)
      if (!isCuttable(slice.type))
        llvm::erase_if(cuts, [&](uint64_t at) { return slice.begin < at && at < slice.end; });
    for (auto [begin, end] : llvm::zip(cuts, llvm::drop_begin(cuts)))
      if (!decide(pieces.emplace_back(Piece{begin, end, Piece::Fate::Unused}), slot, declared))
        return false;
    return pieces.size() > 1 || pieces[0].fate != Piece::Fate::Memory;
  }

  /// A slot may need a port at each label of each node around a write, up to one that holds all its accesses.
  bool fitsBudget(const Slot &slot, uint32_t index) {
    charged.grow(graph.size(), noIndex);
    uint64_t cost = 0;
    for (Value writer : slot.writers)
      for (Value region = graph.regionOf(writer); region != Graph::entry && cost <= budget;
           region = graph.regionOf(region)) {
        Value owner = graph.ownerOf(region);
        bool holdsAll =
            graph.region(region).contains(slot.firstAccess) && graph.region(region).contains(slot.lastAccess);
        if ((holdsAll && region != owner) || std::exchange(charged[owner], index) == index)
          break;
        cost += exitsInto(owner);
        if (holdsAll)
          break;
      }
    bool fits = !exceeds({graph, graph.slots()[index]}, cost, budget, "operands of new ports");
    // A slot that does not fit pays too, so that trying cannot be quadratic.
    budget -= fits ? cost : budget / 2;
    return fits;
  }

  uint32_t exitsInto(Value structure) {
    auto [count, isNew] = exitCounts.try_emplace(structure, graph.operands(graph.joinOf(structure)).size());
    if (isNew)
      for (Value label = graph.is(structure, Op::Theta) ? structure : structure.next(); !graph.is(label, Op::Join);
           label = graph.region(label).last)
        count->second += graph.operands(label).size();
    return count->second + 1;
  }

  const Graph &graph;
  PromotionPlan &plan;
  SmallVector<Slot, 8> slots;
  SmallVector<Copy, 4> copies;
  uint64_t budget = 0, portOperands = 0;
  NodeMap<uint32_t> charged;
  llvm::DenseMap<Value, uint32_t> exitCounts;
};

PromotionPlan::PromotionPlan(const Graph &graph) : pieces(graph.slots().size()), positions(graph.size()) {
  SlotCutter(graph, *this).run();
}

} // namespace weir

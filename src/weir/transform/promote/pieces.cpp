#include "weir/transform/promote/pieces.h"

#include "weir/analysis/access.h"
#include "weir/graph/fields.h"

namespace weir {
namespace {

/// How far along a chain of copies one object's cuts are passed on in one run of the pass.
constexpr unsigned maxCopyRounds = 4;
/// The widest integer that stands for a piece.
constexpr uint64_t maxIntegerBytes = 16;
constexpr uint64_t wordBytes = 8, maxBytesInWords = 48, maxFields = 16;

/// Sorts the slices and merges equal ones. Types are never compared by address, which would vary between runs.
void tidy(OwnObject &object) {
  if (object.isPinned())
    return;
  for (auto [position, slice] : llvm::enumerate(object.slices))
    slice.rank = position;
  llvm::sort(object.slices, [](const Slice &a, const Slice &b) {
    return std::tie(a.begin, a.end, a.rank) < std::tie(b.begin, b.end, b.rank);
  });
  size_t kept = 0;
  for (const Slice &slice : object.slices) {
    auto sameRange = llvm::reverse(MutableArrayRef(object.slices).take_front(kept));
    auto twin = llvm::find_if(sameRange, [&](const Slice &other) {
      return other.begin != slice.begin || other.end != slice.end || other.type == slice.type;
    });
    if (twin != sameRange.end() && twin->begin == slice.begin && twin->end == slice.end) {
      twin->reads |= slice.reads;
      twin->writes |= slice.writes;
      twin->isCopiedInto |= slice.isCopiedInto;
    } else {
      object.slices[kept++] = slice;
    }
  }
  object.slices.truncate(kept);
  object.hasTooManySlices = kept > maxSlices;
  object.isHoped &= !object.hasTooManySlices;
}

/// Returns whether anything changed.
bool shareCuts(ObjectUses &uses) {
  bool changed = false;
  for (const ObjectUses::Copy &copy : uses.copies)
    for (auto [to, from] : {std::pair(copy.to, copy.from), std::pair(copy.from, copy.to)}) {
      OwnObject &target = uses.objects[to.object];
      const OwnObject &origin = uses.objects[from.object];
      if (target.isPinned() || origin.isPinned() || to.offset < 0 || to.offset + copy.bytes > target.size)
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

class Cutter {
public:
  Cutter(const Graph &graph, const OwnObject &object) : graph(graph), object(object) {}

  SmallVector<Piece, 2> cut(bool inWords) const {
    SmallVector<uint64_t, 16> cuts{0, object.size};
    for (const Slice &slice : object.slices)
      cuts.append({slice.begin, slice.end});
    if (object.isHoped && object.declared && object.size <= maxFields * wordBytes)
      addFieldCuts(object.declared, 0, cuts);
    llvm::sort(cuts);
    cuts.erase(llvm::unique(cuts), cuts.end());
    for (const Slice &slice : object.slices)
      if (!isCuttable(slice.type))
        llvm::erase_if(cuts, [&](uint64_t at) { return slice.begin < at && at < slice.end; });
    SmallVector<Piece, 2> pieces;
    for (auto [begin, end] : llvm::zip(cuts, llvm::drop_begin(cuts))) {
      if (!decide(pieces.emplace_back(Piece{begin, end, Piece::Fate::Unused})))
        return {};
      if (inWords && pieces.back().fate == Piece::Fate::Memory && end - begin <= maxBytesInWords)
        addWords(pieces.pop_back_val(), pieces);
    }
    return pieces;
  }

private:
  /// The optimist may yet find accesses to the fields.
  void addFieldCuts(Type *type, uint64_t offset, SmallVectorImpl<uint64_t> &cuts) const {
    if (!type->isAggregateType())
      cuts.append({std::min(offset, object.size), std::min(offset + *graph.storeSize(type), object.size)});
    else if (type->isStructTy() || fieldCount(type) <= maxFields)
      for (unsigned i = 0; i < fieldCount(type); ++i)
        addFieldCuts(fieldType(type, i), offset + fieldOffset(graph.layout(), type, i), cuts);
  }

  bool isCuttable(Type *type) const {
    return !type || (type->isIntegerTy() && graph.layout().typeSizeEqualsStoreSize(type));
  }

  /// The scalar that the object's own type has at exactly these bytes, or null.
  Type *declaredAt(uint64_t offset, uint64_t bytes) const {
    Type *type = object.declared;
    if (!type)
      return nullptr;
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
  bool decide(Piece &piece) const {
    bool isRead = false, isWritten = false, isTyped = false, allConvert = true, allAlike = true;
    bool isCopiedInto = false;
    uint64_t bytes = piece.end - piece.begin, narrowestRead = 8 * bytes;
    for (const Slice &slice : object.slices) {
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
    piece.type = isTyped ? piece.type : declaredAt(piece.begin, bytes);
    if (!isTyped && (!isRead || !isWritten) && !(object.isHoped && piece.type))
      piece.fate = Piece::Fate::Unused;
    else if (!isTyped && !piece.type && (bytes > wordBytes || !llvm::isPowerOf2_64(bytes)))
      piece.fate = Piece::Fate::Memory;
    else if (!piece.type && bytes <= maxIntegerBytes)
      piece.type = Type::getIntNTy(graph.context().llvm(), bytes * 8);
    if (piece.fate != Piece::Fate::Value)
      return true;
    // A copy would load whole lanes, and one poisonous byte would spoil what a narrower read wants.
    return piece.type != nullptr &&
           (allAlike || (allConvert && !(isCopiedInto && narrowestRead < laneBits(piece.type))));
  }

  /// Padding comes before the field that it aligns, so words are counted from the end.
  void addWords(const Piece &run, SmallVectorImpl<Piece> &pieces) const {
    for (uint64_t begin = run.begin; begin < run.end; begin = pieces.back().end) {
      uint64_t bytes = llvm::MinAlign(run.end - begin, wordBytes);
      Type *declared = declaredAt(begin, bytes);
      pieces.push_back({begin, begin + bytes, Piece::Fate::Value,
                        declared ? declared : Type::getIntNTy(graph.context().llvm(), bytes * 8)});
    }
  }

  const Graph &graph;
  const OwnObject &object;
};

} // namespace

void alignSlices(ObjectUses &uses) {
  for (OwnObject &object : uses.objects)
    tidy(object);
  for (unsigned round = 0; round < maxCopyRounds && shareCuts(uses); ++round) {
  }
}

SmallVector<Piece, 2> cutIntoPieces(const Graph &graph, const OwnObject &object, bool inWords) {
  return Cutter(graph, object).cut(inWords);
}

} // namespace weir

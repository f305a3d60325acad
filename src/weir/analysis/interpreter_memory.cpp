#include "weir/analysis/interpreter.h"
#include "weir/graph/constants.h"
#include "weir/graph/fields.h"

#include <llvm/Analysis/ConstantFolding.h>

namespace weir {

using llvm::Constant;
using Datum = Interpreter::Datum;

/// A larger variable is left in the zero-filled segment, which takes no space in the file, unless its code is long too.
static constexpr uint64_t freeBytes = 1 << 16, bytesPerNode = 64;

/// Calls `visit(offset, type)` with each scalar of a type at `start` that overlaps a range, while it returns true.
static bool forEachScalar(const llvm::DataLayout &layout, Type *type, uint64_t start, uint64_t begin, uint64_t end,
                          llvm::function_ref<bool(uint64_t, Type *)> visit) {
  if (start >= end || start + layout.getTypeStoreSize(type) <= begin)
    return true;
  if (auto *record = dyn_cast<llvm::StructType>(type)) {
    const llvm::StructLayout *fields = layout.getStructLayout(record);
    for (unsigned i = begin > start ? fields->getElementContainingOffset(begin - start) : 0;
         i < record->getNumElements() && start + fields->getElementOffset(i) < end; ++i)
      if (!forEachScalar(layout, record->getElementType(i), start + fields->getElementOffset(i), begin, end, visit))
        return false;
    return true;
  }
  if (!type->isArrayTy())
    return visit(start, type);
  uint64_t stride = layout.getTypeAllocSize(type->getArrayElementType());
  for (uint64_t i = begin > start && stride != 0 ? (begin - start) / stride : 0;
       stride != 0 && i < type->getArrayNumElements() && start + i * stride < end; ++i)
    if (!forEachScalar(layout, type->getArrayElementType(), start + i * stride, begin, end, visit))
      return false;
  return true;
}

/// The first cell that ends after an offset.
static auto cellFrom(const Interpreter::Cells &cells, uint64_t offset) {
  auto next = cells.upper_bound(offset);
  return next != cells.begin() && std::prev(next)->first + std::prev(next)->second.bytes > offset ? std::prev(next)
                                                                                                  : next;
}

std::optional<Interpreter::Place> Interpreter::placeOf(const Datum &pointer, uint64_t bytes, bool writes) {
  auto isWithin = [&](int64_t offset, uint64_t size) {
    return offset >= 0 && bytes <= size && uint64_t(offset) <= size - bytes;
  };
  if (pointer.slot != noIndex)
    return isWithin(pointer.offset, slots[pointer.slot].bytes)
               ? std::optional(Place{&slots[pointer.slot].cells, nullptr, uint64_t(pointer.offset)})
               : std::nullopt;
  if (!pointer.constant)
    return std::nullopt;
  ConstantInfo address = program.context[program.context.constant(pointer.constant)];
  auto *variable = dyn_cast<llvm::GlobalVariable>(program.context[address.base].value);
  if (!variable || !variable->hasDefinitiveInitializer() || !(variable->isConstant() ? !writes : isKnown(*variable)))
    return std::nullopt;
  uint64_t size = layout.getTypeAllocSize(variable->getValueType());
  if (!isWithin(address.offset, size) || (writes && size > freeBytes + bytesPerNode * codeSeen))
    return std::nullopt;
  return Place{&variables[variable], variable, uint64_t(address.offset)};
}

Datum Interpreter::load(const Place &place, Type *type) const {
  uint64_t end = place.offset + layout.getTypeStoreSize(type);
  auto cell = cellFrom(*place.cells, place.offset);
  if (cell == place.cells->end() || cell->first >= end)
    return {place.variable ? llvm::ConstantFoldLoadFromConst(place.variable->getInitializer(), type,
                                                             APInt(64, place.offset), layout)
                           : llvm::UndefValue::get(type)};
  const auto &[bytes, datum] = cell->second;
  if (cell->first > place.offset || cell->first + bytes < end)
    return {};
  if (!datum.constant)
    return type->isPointerTy() && cell->first == place.offset ? datum : Datum();
  return {llvm::ConstantFoldLoadFromConst(datum.constant, type, APInt(64, place.offset - cell->first), layout)};
}

/// In a slot, it must cover whatever it overlaps, or lie in zeros.
bool Interpreter::setCell(const Place &place, uint64_t offset, const Cell &cell) {
  Cells &cells = *place.cells;
  if (place.variable) {
    auto known = cells.find(offset);
    changes.push_back({place.variable, offset, known == cells.end() ? std::nullopt : std::optional(known->second)});
  }
  uint64_t end = offset + cell.bytes;
  for (auto old = cellFrom(cells, offset); old != cells.end() && old->first < end; old = cellFrom(cells, offset)) {
    auto [begin, covered] = *old;
    cells.erase(old);
    for (auto [from, to] : {std::pair(begin, offset), std::pair(end, begin + covered.bytes)}) {
      if (from >= to)
        continue;
      if (!covered.datum.constant || !covered.datum.constant->isNullValue())
        return false;
      Type *zeros = llvm::ArrayType::get(Type::getInt8Ty(program.context.llvm()), to - from);
      cells.insert({from, {to - from, {Constant::getNullValue(zeros)}}});
    }
  }
  cells.insert({offset, cell});
  return true;
}

bool Interpreter::store(const Place &place, const Datum &datum, uint64_t bytes) {
  if (!place.variable)
    return setCell(place, place.offset, {bytes, datum});
  uint64_t end = place.offset + bytes, covered = 0;
  auto storePart = [&](uint64_t at, Type *type) {
    uint64_t size = layout.getTypeStoreSize(type);
    Constant *part = at >= place.offset && at + size <= end
                         ? llvm::ConstantFoldLoadFromConst(datum.constant, type, APInt(64, at - place.offset), layout)
                         : nullptr;
    covered += size;
    return part && isStaticData(*part, program.context.module) && setCell(place, at, {size, {part}});
  };
  // An initializer has nothing but zeros between its scalars.
  return datum.constant && forEachScalar(layout, place.variable->getValueType(), 0, place.offset, end, storePart) &&
         (covered == bytes || datum.constant->isNullValue() || isa<llvm::UndefValue>(datum.constant));
}

bool Interpreter::copy(const Place &to, const Place &from, uint64_t bytes) {
  // All is read first, since the two may overlap.
  SmallVector<std::pair<uint64_t, Cell>, 8> parts;
  const Place &typed = to.variable ? to : from;
  auto read = [&](uint64_t at, Type *type) {
    uint64_t size = layout.getTypeStoreSize(type);
    if (at < typed.offset || at + size > typed.offset + bytes)
      return false;
    parts.push_back(
        {at - typed.offset, {size, load({from.cells, from.variable, from.offset + at - typed.offset}, type)}});
    return bool(parts.back().second.datum);
  };
  if (typed.variable &&
      !forEachScalar(layout, typed.variable->getValueType(), 0, typed.offset, typed.offset + bytes, read))
    return false;
  uint64_t covered = 0;
  for (const auto &part : parts)
    covered += part.second.bytes;
  // Between the scalars there may be the bytes of a union's other member.
  if (typed.variable && covered != bytes)
    return false;
  for (auto cell = cellFrom(*from.cells, from.offset);
       !typed.variable && cell != from.cells->end() && cell->first < from.offset + bytes; ++cell) {
    if (cell->first < from.offset || cell->first + cell->second.bytes > from.offset + bytes)
      return false;
    parts.emplace_back(cell->first - from.offset, cell->second);
  }
  return llvm::all_of(parts, [&](const auto &part) {
    return store({to.cells, to.variable, to.offset + part.first}, part.second.datum, part.second.bytes);
  });
}

static Constant *overwrite(const llvm::DataLayout &layout, Constant *old, uint64_t start,
                           const Interpreter::Cells &cells) {
  Type *type = old->getType();
  auto next = cells.lower_bound(start);
  if (next == cells.end() || next->first >= start + layout.getTypeAllocSize(type))
    return old;
  if (!type->isAggregateType())
    return next->second.datum.constant;
  auto *record = dyn_cast<llvm::StructType>(type);
  SmallVector<Constant *, 16> parts;
  for (unsigned i = 0; i < fieldCount(type); ++i)
    parts.push_back(overwrite(layout, old->getAggregateElement(i), start + fieldOffset(layout, type, i), cells));
  return record ? llvm::ConstantStruct::get(record, parts)
                : llvm::ConstantArray::get(cast<llvm::ArrayType>(type), parts);
}

Constant *initializerWith(const llvm::GlobalVariable &variable, const Interpreter::Cells &cells) {
  return overwrite(variable.getDataLayout(), const_cast<Constant *>(variable.getInitializer()), 0, cells);
}

} // namespace weir

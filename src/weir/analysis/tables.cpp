#include "weir/analysis/tables.h"

#include <llvm/Analysis/ConstantFolding.h>

namespace weir {

static constexpr int64_t maxRows = 64;

std::optional<ValueSet> valuesInTable(llvm::GlobalVariable &table, Type *type, ArrayRef<int64_t> offsets) {
  ValueSet all = ValueSet::none(type->getIntegerBitWidth());
  for (int64_t offset : offsets) {
    auto *entry = dyn_cast_if_present<llvm::ConstantInt>(
        llvm::ConstantFoldLoadFromConst(table.getInitializer(), type, APInt(64, offset), table.getDataLayout()));
    if (!entry)
      return std::nullopt;
    all = all.join(ValueSet(entry->getValue()));
  }
  return all;
}

std::optional<ValueSet> TableColumns::valuesInColumn(llvm::GlobalVariable &table, Type *type, int64_t first,
                                                     int64_t stride) {
  auto [entry, isNew] = known.try_emplace({table.getInitializer(), type, first, stride});
  auto size = int64_t(table.getDataLayout().getTypeAllocSize(table.getValueType()));
  if (isNew && size / stride <= maxRows) {
    SmallVector<int64_t, maxRows> offsets;
    for (int64_t at = first; at < size; at += stride)
      offsets.push_back(at);
    entry->second = valuesInTable(table, type, offsets);
  }
  return entry->second;
}

} // namespace weir

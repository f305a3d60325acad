// The integers in constant tables.
#pragma once

#include "weir/analysis/value_set.h"

namespace weir {

/// What loads of an integer type find at these offsets, unless one finds no plain number.
std::optional<ValueSet> valuesInTable(llvm::GlobalVariable &table, Type *type, ArrayRef<int64_t> offsets);

class TableColumns {
public:
  /// The same for every `stride` bytes from `first` on, if the table is short.
  std::optional<ValueSet> valuesInColumn(llvm::GlobalVariable &table, Type *type, int64_t first, int64_t stride);

private:
  llvm::DenseMap<std::tuple<const llvm::Constant *, Type *, int64_t, int64_t>, std::optional<ValueSet>> known;
};

} // namespace weir

// Structs and arrays as values: both are rows of fields.
#pragma once

#include <llvm/IR/DataLayout.h>
#include <llvm/IR/DerivedTypes.h>

namespace weir {

inline uint64_t fieldCount(llvm::Type *aggregate) {
  return aggregate->isArrayTy() ? aggregate->getArrayNumElements() : aggregate->getStructNumElements();
}

inline llvm::Type *fieldType(llvm::Type *aggregate, unsigned field) {
  return aggregate->getContainedType(aggregate->isArrayTy() ? 0 : field);
}

inline uint64_t fieldOffset(const llvm::DataLayout &layout, llvm::Type *aggregate, unsigned field) {
  auto *record = llvm::dyn_cast<llvm::StructType>(aggregate);
  return record ? layout.getStructLayout(record)->getElementOffset(field)
                : field * layout.getTypeAllocSize(aggregate->getArrayElementType());
}

} // namespace weir

#include "weir/graph/describe.h"

#include <llvm/IR/DebugInfoMetadata.h>

namespace weir {

std::optional<DebugRecord> narrowed(const DebugRecord &declaration, uint64_t offset, uint64_t bytes) {
  DebugRecord piece = declaration;
  if (piece.expression->isDeref())
    return offset == 0 ? std::optional(piece) : std::nullopt;
  auto fragment = piece.expression->getFragmentInfo();
  std::optional<uint64_t> whole =
      fragment ? fragment->SizeInBits : cast<llvm::DIVariable>(piece.subject)->getSizeInBits();
  if (piece.expression->isComplex() || !whole || offset * 8 >= *whole)
    return std::nullopt;
  uint64_t bits = std::min(bytes * 8, *whole - offset * 8);
  if (bits == *whole)
    return piece;
  piece.expression = llvm::DIExpression::createFragmentExpression(piece.expression, offset * 8, bits).value_or(nullptr);
  return piece.expression ? std::optional(piece) : std::nullopt;
}

void describePiece(Context &context, const Node &declaration, uint64_t offset, Type *type,
                   SmallVectorImpl<Draft::Description> &descriptions) {
  uint64_t bytes = context.layout.getTypeAllocSize(type).getKnownMinValue();
  if (std::optional<DebugRecord> piece = narrowed(declaration.record(), offset, bytes)) {
    piece->kind = DebugRecord::Kind::Value;
    descriptions.push_back({context.keep(*piece), declaration.location});
  }
}

} // namespace weir

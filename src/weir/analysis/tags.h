#pragma once

#include "weir/graph/context.h"

#include <memory>

namespace weir {

/// LLVM's own reading of TBAA tags and alias scopes, which looks at nothing but the metadata.
class TagRules {
public:
  explicit TagRules(const llvm::Module &module);
  ~TagRules();

  /// Scopes may be declared anew in each iteration, so they say nothing across iterations.
  bool mayAlias(const Attachments *a, const Attachments *b, bool trustsScopes);

private:
  struct Oracle;
  std::unique_ptr<Oracle> oracle;
  bool trustsTypes; ///< Not if TypeSanitizer is to find where the program breaks their rules.
};

} // namespace weir

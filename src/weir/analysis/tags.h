#pragma once

#include "weir/graph/context.h"

#include <memory>

namespace weir {

/// LLVM's own reading of TBAA tags and alias scopes, which looks at nothing but the metadata.
class TagRules {
public:
  explicit TagRules(const llvm::Module &module);
  ~TagRules();

  struct Verdict {
    bool typesDiffer = false;  ///< Neither access can read what the other has written. They may still overlap.
    bool scopesDiffer = false; ///< They do not overlap within one iteration; the next may declare its scopes anew.
  };
  Verdict compare(const Attachments *a, const Attachments *b);

private:
  struct Oracle;
  std::unique_ptr<Oracle> oracle;
};

} // namespace weir

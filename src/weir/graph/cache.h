#pragma once

#include <llvm/ADT/SmallVector.h>

#include <memory>

namespace weir {

/// The analyses of one graph, by their types. They may refer to the graph, so they do not follow it to a new place.
class AnalysisCache {
public:
  AnalysisCache() = default;
  AnalysisCache(const AnalysisCache & /*other*/) noexcept {}
  AnalysisCache &operator=(const AnalysisCache &other) noexcept {
    if (this != &other)
      entries.clear();
    return *this;
  }
  ~AnalysisCache() = default;

  template <typename Analysis, typename... Arguments> Analysis &get(Arguments &...arguments) {
    static char key = 0; // Its address stands for the type.
    for (const auto &[known, analysis] : entries)
      if (known == &key)
        return *static_cast<Analysis *>(analysis.get());
    // It may ask for others meanwhile.
    auto fresh = std::make_shared<Analysis>(arguments...);
    entries.emplace_back(&key, fresh);
    return *fresh;
  }

private:
  llvm::SmallVector<std::pair<const void *, std::shared_ptr<void>>, 0> entries;
};

} // namespace weir

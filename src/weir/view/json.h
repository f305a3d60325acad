// The graph as JSON, for other programs and for the page. docs/viewer.md lists the keys.
#pragma once

#include "weir/graph/graph.h"

#include <llvm/Support/JSON.h>

namespace weir {

/// JSON is Unicode, and a name may be any bytes.
inline std::string asUnicode(llvm::StringRef text) {
  return llvm::json::isUTF8(text) ? text.str() : llvm::json::fixUTF8(text);
}

void printJson(llvm::json::OStream &json, const Graph &graph);

} // namespace weir

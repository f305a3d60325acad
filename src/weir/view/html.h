// The viewer: one page that holds its scripts, its layout engine and a history.
#pragma once

#include "weir/view/history.h"

namespace weir {

/// The parts of the page, which are files beside the library so that it stays small.
class Page {
public:
  static llvm::Expected<Page> load();

  void print(llvm::raw_ostream &out, llvm::StringRef title, const History &history) const;

private:
  std::string frame, parts;
};

} // namespace weir

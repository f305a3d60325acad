#pragma once

#include "weir/transform/passes.h"

namespace weir {

/// A copy of a graph in which every exit that decides a gamma is threaded.
Graph threadToTheEnd(Workspace &workspace, const Graph &first);

} // namespace weir

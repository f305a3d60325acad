#pragma once

#include "weir/transform/inline/policy.h"

namespace weir {

/// Whether the callee's body, once the call's own arguments have folded what they can, exceeds the size
/// of the call by at most `limit`. Stops reading as soon as the answer is no.
bool growsAtMost(const Graph &callee, const CallSite &site, int limit);

} // namespace weir

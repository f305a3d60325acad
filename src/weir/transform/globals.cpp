#include "weir/transform/passes.h"

namespace weir {

void refineGlobals(Workspace &) {}

} // namespace weir

// Symbolic expression optimization: one sweep of the optimist.
#include "weir/transform/scalar/optimist.h"

namespace weir {

Progress passes::seo(Workspace &workspace, Symbol &lambda) {
  Builder builder(*lambda.graph, workspace.analyses);
  lambda.setGraph(Optimist(*lambda.graph, builder).rewrite());
  return builder.followUps != 0 ? Progress::Open : Progress::Settled;
}

} // namespace weir

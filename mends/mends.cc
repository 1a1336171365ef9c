// Corrects faults of MXNet 1.9.1 for every language, by wrapping what its operators and passes have
// registered. docs/differences.md lists them. It is one unit because MXNet's headers are slow to
// compile.
//
// A build from source links this file last into libmxnet. For Apache's binary it is a library of
// its own, which libmxnet is edited to need, and to call when its own initializers have run.
#include "deconvolution.h"
#include "gradients.h"
#include "openmp_teams.h"
#include "parameters.h"
#include "pictures.h"
#include "quota.h"
#include "regions.h"
#include "reshape.h"
#include "start_up.h"
#if MXNET_USE_MKLDNN
#include "fused_layers.h"
#include "fusion.h"
#include "onednn_operators.h"
#endif

#ifdef MXFORGE_SEPARATE_LIBRARY
#include "old_runtime.h"
#define MXFORGE_LAST_INITIALIZER extern "C"
#else
#define MXFORGE_LAST_INITIALIZER __attribute__((constructor)) static
#endif

// A frontend that may meet Apache's own library looks for this name.
extern "C" int MXForgeIsMended() { return 1; }

// 101 is the first priority that a program may use.
__attribute__((constructor(101))) static void BeforeMxnet() {
  mxforge::UndoDynamicTeams();
  mxforge::SkipTimingOpenMp();
}

MXFORGE_LAST_INITIALIZER void mxforge_after_mxnet() {
  mxforge::KeepThreadsWithinQuota();
  mxforge::MendParameters();
  mxforge::MendPictures();
  mxforge::MendGradients();
  mxforge::MendRegions();
  mxforge::MendReshape();
  mxforge::MendPlainDeconvolution();
#if MXNET_USE_MKLDNN
  mxforge::MendFusion();
  mxforge::MendFusedLayers();
  mxforge::MendOneDnnOperators();
#endif
}

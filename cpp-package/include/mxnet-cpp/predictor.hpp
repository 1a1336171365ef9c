// The definitions for predictor.h, in a checkout. The package has src/predictor.hpp in this place.
#include "../../src/predictor.hpp"

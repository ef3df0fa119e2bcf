#define DEPTHS sampler2D
#define IDS usampler2D
#include "visibility/merge.glsl"

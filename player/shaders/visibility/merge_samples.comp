#define DEPTHS sampler2DMS
#define IDS usampler2DMS
#include "visibility/merge.glsl"

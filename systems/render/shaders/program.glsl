// What a user's whole program is given before its own text.
#include "common.glsl"
#include "inputs.glsl"
#include "material.glsl"

#pragma user_code

// The environment as the camera sees it.

layout(set = 0, binding = 6) uniform samplerCube sky;

vec3 sky_color(vec2 clip) {
    return tone(expose(textureLod(sky, to_sky(frame.rays * vec3(clip, 1)), 0).rgb * frame.environment_intensity));
}

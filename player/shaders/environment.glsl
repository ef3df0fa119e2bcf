// The sky's light, with nothing in its way.

layout(set = 0, binding = 4) uniform samplerCube diffuse_environment;
layout(set = 0, binding = 5) uniform samplerCube specular_environment;

vec3 prefiltered(vec3 direction, float roughness) {
    float level = roughness * float(textureQueryLevels(specular_environment) - 1);
    return textureLod(specular_environment, to_sky(direction), level).rgb * frame.environment_intensity;
}

vec3 irradiance(vec3 normal) {
    return textureLod(diffuse_environment, to_sky(normal), 0).rgb * frame.environment_intensity;
}

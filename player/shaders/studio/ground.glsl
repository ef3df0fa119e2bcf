// The ground that catches shadows: an endless level plane, which shows only from above.

// The distance at which the ray through a point of the picture meets it.
float ground_distance(vec2 clip) {
    float rise = (frame.rays * vec3(clip, 1)).y, height = (frame.ray_origins * clip).y - frame.ground_height;
    return has(SHOW, BACKGROUND_GROUND) && rise < -1e-6 && height > 0 ? min(height / -rise, NOWHERE) : NOWHERE;
}

/* Gravity by direct summation, with leapfrog steps. The host declares Body and Physics. */

/* Runs in groups of TILE, which the host defines. */
kernel void kick(global Body *bodies, Physics physics, float dt) {
    local float4 tile[TILE];
    uint i = get_global_id(0);
    uint lane = get_local_id(0);
    float3 position = bodies[min(i, physics.count - 1)].position;
    float3 pull = 0;
    for (uint first = 0; first < physics.count; first += TILE) {
        uint j = first + lane;
        tile[lane] = j < physics.count ? (float4)(bodies[j].position, bodies[j].mass) : (float4)(0);
        barrier(CLK_LOCAL_MEM_FENCE);
        for (uint k = 0; k < TILE; k++) {
            float3 offset = tile[k].xyz - position;
            float closeness = rsqrt(dot(offset, offset) + physics.softening * physics.softening);
            pull += offset * (tile[k].w * closeness * closeness * closeness);
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (i < physics.count)
        bodies[i].velocity += dt * pull;
}

kernel void drift(global Body *bodies, float dt) {
    global Body *body = bodies + get_global_id(0);
    body->position += dt * body->velocity;
}

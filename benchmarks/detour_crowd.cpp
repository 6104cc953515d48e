// DetourCrowd behind a C interface, for navigation.py. It walks fpsgl's own triangles, so both have the same mesh.
#include <cstring>
#include <vector>

#include <recastnavigation/DetourCrowd.h>
#include <recastnavigation/DetourNavMeshBuilder.h>

// Vertices are in cells from the origin. A polygon is three vertices and then three neighbours, with 0xffff for none.
extern "C" dtCrowd* make_crowd(const unsigned short* vertices, int vertex_count, const unsigned short* polygons,
                               int polygon_count, const float* bounds, float cell, int agents) {
    std::vector<unsigned short> flags(polygon_count, 1);
    std::vector<unsigned char> areas(polygon_count, 0);
    dtNavMeshCreateParams source = {};
    source.verts = vertices, source.vertCount = vertex_count;
    source.polys = polygons, source.polyCount = polygon_count, source.nvp = 3;
    source.polyFlags = flags.data(), source.polyAreas = areas.data();
    source.walkableRadius = 0.3f, source.walkableHeight = 1.8f, source.walkableClimb = 0.3f;
    source.cs = source.ch = cell, source.buildBvTree = true;
    std::memcpy(source.bmin, bounds, sizeof source.bmin);
    std::memcpy(source.bmax, bounds + 3, sizeof source.bmax);
    unsigned char* tile;
    int size;
    dtNavMesh* mesh = dtAllocNavMesh();
    dtCrowd* crowd = dtAllocCrowd();
    const bool made = dtCreateNavMeshData(&source, &tile, &size) &&
                      dtStatusSucceed(mesh->init(tile, size, DT_TILE_FREE_DATA)) && crowd->init(agents, 0.3f, mesh);
    return made ? crowd : nullptr;
}

extern "C" void add_agent(dtCrowd* crowd, const float* foot, const float* goal, float speed) {
    dtCrowdAgentParams agent = {};
    agent.radius = 0.3f, agent.height = 1.8f, agent.maxSpeed = speed, agent.maxAcceleration = 45;
    agent.collisionQueryRange = 12 * agent.radius, agent.pathOptimizationRange = 30 * agent.radius;
    agent.updateFlags = DT_CROWD_ANTICIPATE_TURNS | DT_CROWD_OBSTACLE_AVOIDANCE | DT_CROWD_OPTIMIZE_VIS |
                        DT_CROWD_OPTIMIZE_TOPO;
    dtPolyRef polygon = 0;
    float target[3];
    crowd->getNavMeshQuery()->findNearestPoly(goal, crowd->getQueryExtents(), crowd->getFilter(0), &polygon, target);
    crowd->requestMoveTarget(crowd->addAgent(foot, &agent), polygon, target);
}

extern "C" void step(dtCrowd* crowd, float dt) { crowd->update(dt, nullptr); }

extern "C" void read_feet(dtCrowd* crowd, float* feet) {
    for (int i = 0; i < crowd->getAgentCount(); i++) std::memcpy(feet + 3 * i, crowd->getAgent(i)->npos, 3 * sizeof(float));
}

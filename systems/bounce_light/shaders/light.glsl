// The light that arrives along a ray, without what has bounced more than once.
#include "rays.glsl"
#include "../../render/shaders/lights.glsl"
#include "../../render/shaders/surroundings.glsl"

#define VT_LAYERS 8  // of glass and holes that a ray passes
#define VT_WHITEST 0.92  // or light in a closed white room would grow for ever

uniform sampler2D u_ray_lights;  // each as in `u_lights`, and then whether it is a sun, and its shadows' strength
uniform int u_ray_light_count;

struct Path {
    Landing end;
    bool is_open;  // nothing ended it
    vec3 through;  // the share of the end's light that gets back
    vec3 glow;     // of all that it met
};

// Small bright things are found by rays that are aimed at them, since others would hit them only by chance.
// This is the squared sine of the cone around one, or 0 if it is large enough to be left to `rays` rays.
float aimed_cone(int entity, vec3 from, float rays) {
    vec4 sphere = table_row(u_ray_entities, entity + 5);
    float sine = sphere.w * sphere.w / dot(sphere.xyz - from, sphere.xyz - from);
    return sine * rays < 24.0 ? sine : 0.0;
}

// With an entity to `aim` at, only that one's glow counts. With none, that of all which are not aimed at does.
Path follow_ray(vec3 from, vec3 way, float reach, int wanted, int aim, float rays) {
    Path path;
    path.through = vec3(1.0);
    path.glow = vec3(0.0);
    vec3 start = from;
    bool goes_on;
    int layer = 0;
    do {
        Hit hit = nearest_hit(from, way, reach, wanted);
        path.end = landing_of(hit, from, way);
        path.is_open = hit.entity < 0;
        vec3 passing = (path.end.flags & VT_OPAQUE) != 0 ? vec3(0.0) : 1.0 - texelFetch(u_swatch_stops, path.end.texel, 0).rgb;
        bool glows = aim < 0 ? aimed_cone(max(hit.entity, 0), start, rays) == 0.0 : aim == hit.entity;
        if (glows && !path.is_open && !path.end.is_inside) {
            vec3 tint = (path.end.flags & VT_EMITS_COLOR) != 0 ? path.end.color : vec3(1.0);
            path.glow += path.through * tint * texelFetch(u_swatch_gives, path.end.texel, 0).rgb;
        }
        goes_on = !path.is_open && max(max(passing.r, passing.g), passing.b) > 0.02 && ++layer < VT_LAYERS;
        // What both scatters light and lets it pass, as a curtain does, ends its share of the rays.
        float scattered = dot(path.end.color * texelFetch(u_swatch_scatters, path.end.texel, 0).rgb, vec3(1.0));
        float ending = goes_on && wanted == VT_PRESENT && aim < 0 ? scattered / (scattered + dot(passing, vec3(1.0))) : 0.0;
        bool ends = fract(dot(way, vec3(917.3, 1291.7, 733.1)) + 0.618034 * float(layer)) < ending;
        path.through /= ends ? ending : 1.0 - ending;
        goes_on = goes_on && !ends;
        if (goes_on) {
            path.through *= passing;
            from = path.end.position - path.end.normal * clearance(path.end.position);
            reach -= hit.distance;
        }
    } while (goes_on);
    return path;
}

vec3 scattered_share(Path path) {
    vec3 color = min(path.end.color * texelFetch(u_swatch_scatters, path.end.texel, 0).rgb, VT_WHITEST);
    return path.is_open || path.end.is_inside ? vec3(0.0) : path.through * color;
}

// What lamps and suns give a white matt surface.
vec3 direct_light(vec3 position, vec3 normal, bool is_wanted) {
    vec3 total = vec3(0.0), from = position + normal * clearance(position);
    int next = is_wanted ? 0 : u_ray_light_count;
    do {
        LightSample light;
        vec4 place, facts;
        bool needs_ray, goes_on;
        do {  // up to the next light that needs a ray
            place = table_row(u_ray_lights, 4 * next);
            vec4 color = table_row(u_ray_lights, 4 * next + 1), aim = table_row(u_ray_lights, 4 * next + 2);
            facts = table_row(u_ray_lights, 4 * next + 3);
            light = facts.x > 0.0 ? LightSample(aim.xyz, color.rgb, vec3(1.0)) : local_sample(position, place, color, aim);
            light.color = next < u_ray_light_count ? light.color * max(dot(normal, light.direction), 0.0) : vec3(0.0);
            total += light.color * (1.0 - facts.y);
            needs_ray = facts.y > 0.0 && light.color != vec3(0.0);
            goes_on = !needs_ray && next + 1 < u_ray_light_count;
            next += int(goes_on);
        } while (goes_on);
        // As in a shadow map, what is within a hand's breadth of a lamp does not shade it.
        float reach = facts.x > 0.0 ? VT_FAR : distance(place.xyz, from) - min(place.w / 200.0, 0.1);
        Path path = follow_ray(from, light.direction, needs_ray ? reach : -1.0, VT_CASTS, -1, 0.0);
        if (needs_ray && path.is_open) total += light.color * facts.y * path.through;
    } while (++next < u_ray_light_count);
    return total;
}

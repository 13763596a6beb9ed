#include "base/machine.h"

#include "base/os.h"

typedef struct Survey {
    Arena arena;
    size_t root_length;
    FindingSink add;
    void *user;
    bool has_nvidia, has_amd, has_nvidia_node, has_kfd;
} Survey;

static const char *attribute(Survey *s, const char *device, const char *name) {
    Text value = {.arena = &s->arena};
    if (os_read_file(arena_printf(&s->arena, "%s/%s", device, name), 64, &value) || !value.data)
        return "";
    value.data[strcspn(value.data, "\n")] = '\0';
    return value.data;
}

static bool add_card(const char *device, void *user) {
    Survey *s = user;
    const char *kind = attribute(s, device, "class");
    /* Display controllers, and the accelerator class of AMD's data-centre cards. */
    if (!starts_with(kind, "0x03") && !starts_with(kind, "0x12"))
        return false;
    const char *vendor = attribute(s, device, "vendor");
    bool is_nvidia = equal(vendor, "0x10de");
    bool is_amd = equal(vendor, "0x1002");
    Text link = {.arena = &s->arena};
    os_link_target(arena_printf(&s->arena, "%s/driver", device), &link);
    const char *slash = strrchr(text_string(&link), '/');
    const char *driver = slash ? slash + 1 : "none";
    s->has_nvidia |= is_nvidia;
    s->has_amd |= is_amd;
    ag_finding finding = {"pci", last_component(device),
                          arena_printf(&s->arena, "%s GPU %s, with the kernel driver %s",
                                       is_nvidia ? "NVIDIA"
                                       : is_amd  ? "AMD"
                                                 : vendor,
                                       attribute(s, device, "device"), driver)};
    if (is_nvidia && !equal(driver, "nvidia"))
        finding.fix = "install NVIDIA's own driver and restart: sudo apt install nvidia-driver";
    else if (is_amd && !equal(driver, "amdgpu"))
        finding.fix = "load AMD's kernel driver: sudo modprobe amdgpu";
    s->add(s->user, &finding);
    return false;
}

static bool add_node(const char *path, void *user) {
    Survey *s = user;
    const char *node = path + s->root_length;
    const char *group = os_node_group(path, &s->arena);
    Text word = {.arena = &s->arena};
    ag_finding finding = {"node", node, "can be opened"};
    s->has_nvidia_node |= starts_with(node, "/dev/nvidia") && is_digit(node[strlen("/dev/nvidia")]);
    s->has_kfd |= equal(node, "/dev/kfd");
    text_add_shell_word(&word, group && *group ? group : node);
    if (group && *group) {
        finding.detail = arena_printf(
            &s->arena, "can't be opened: it belongs to the group %s, which this process isn't in",
            group);
        finding.fix = arena_printf(
            &s->arena,
            is_digit(*group)
                ? "start the container with --group-add %s. Programs then run without root"
                : "join the group once, and log in again: sudo usermod -aG %s \"$USER\". Programs then run without root",
            text_string(&word));
    } else if (group) {
        finding.detail = "can't be opened, and no group has access to it";
        finding.fix = arena_printf(
            &s->arena,
            "allow this user: sudo setfacl -m \"u:$USER:rw\" %s. Programs then run without root",
            text_string(&word));
    }
    s->add(s->user, &finding);
    return false;
}

static void add_masks(Survey *s) {
    static const char *const variables[] = {"CUDA_VISIBLE_DEVICES", "GPU_DEVICE_ORDINAL",
                                            "ROCR_VISIBLE_DEVICES"};
    for (size_t i = 0; i < COUNT_OF(variables); i++) {
        const char *value = os_env_even_empty(variables[i]);
        if (value)
            s->add(s->user,
                   &(ag_finding){"variable", variables[i],
                                 arena_printf(&s->arena,
                                              "is '%s', and hides every card that it doesn't list",
                                              value),
                                 arena_printf(&s->arena, "unset %s", variables[i])});
    }
}

const char *machine_survey(const char *root, FindingSink add, void *user) {
    static const char *const nodes[] = {"dev/nvidiactl", "dev/nvidia[0-9]*", "dev/nvidia-uvm",
                                        "dev/kfd",       "dev/dri/renderD*", "dev/dxg"};
    Survey s = {.root_length = strlen(root), .add = add, .user = user};
    os_find(root, "sys/bus/pci/devices/*", add_card, &s);
    for (size_t i = 0; i < COUNT_OF(nodes); i++)
        os_find(root, nodes[i], add_node, &s);
    if (s.has_amd && !s.has_kfd)
        add(user,
            &(ag_finding){
                "node", "/dev/kfd", "is missing, and AMD's OpenCL needs it",
                "sudo modprobe amdgpu; or start the container with --device /dev/kfd --device /dev/dri"});
    if (s.has_nvidia && !s.has_nvidia_node)
        add(user, &(ag_finding){"node", "/dev/nvidia0", "is missing",
                                "nvidia-modprobe -u -c 0; or start the container with --gpus all"});
    add_masks(&s);
    arena_free(&s.arena);
    return s.has_nvidia || s.has_nvidia_node ? "NVIDIA" : s.has_amd || s.has_kfd ? "AMD" : NULL;
}

#include "base/os.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <unistd.h>

static bool read_at(int file, void *data, size_t bytes, uint64_t offset) {
    return pread(file, data, bytes, (off_t)offset) == (ssize_t)bytes;
}

static bool read_section(int file, const Elf64_Ehdr *header, size_t index, Elf64_Shdr *section) {
    return read_at(file, section, sizeof *section, header->e_shoff + index * sizeof *section);
}

static bool find_needed(int file, const char *prefix, char name[256]) {
    Elf64_Ehdr header;
    Elf64_Shdr dynamic = {0};
    Elf64_Shdr strings;
    Elf64_Dyn entry;
    if (!read_at(file, &header, sizeof header, 0) ||
        memcmp(header.e_ident, ELFMAG "\2", SELFMAG + 1) != 0)
        return false;
    for (size_t i = 0; dynamic.sh_type != SHT_DYNAMIC; i++)
        if (i == header.e_shnum || !read_section(file, &header, i, &dynamic))
            return false;
    if (!read_section(file, &header, dynamic.sh_link, &strings))
        return false;
    for (uint64_t at = dynamic.sh_offset; read_at(file, &entry, sizeof entry, at) && entry.d_tag;
         at += sizeof entry) {
        memset(name, 0, 256);
        if (entry.d_tag == DT_NEEDED &&
            pread(file, name, 255, (off_t)(strings.sh_offset + entry.d_un.d_val)) > 0 &&
            starts_with(name, prefix))
            return true;
    }
    return false;
}

static int has_prefix(struct dl_phdr_info *loaded, size_t size, void *prefix) {
    (void)size;
    return starts_with(last_component(loaded->dlpi_name), prefix);
}

bool os_library_would_clash(const char *path, const char *prefix, Text *needed) {
    char name[256];
    int file = dl_iterate_phdr(has_prefix, (void *)prefix)
                   ? open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK)
                   : -1;
    bool needs_one = file >= 0 && find_needed(file, prefix, name);
    if (file >= 0)
        close(file);
    void *same = needs_one ? dlopen(name, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    if (same)
        dlclose(same);
    else if (needs_one)
        text_add(needed, name);
    return needs_one && !same;
}

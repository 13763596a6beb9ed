"""usage: trim.py BASELINE DESCRIPTION

Prints abidw's DESCRIPTION without the members that were added at the end of structs that start with
a struct_size. abidiff's own rule for that, has_data_member_inserted_at, hides any change to them.
"""

import sys
from xml.etree import ElementTree


def growing_structs(tree):
    return [
        struct
        for struct in tree.iter("class-decl")
        if struct.find("data-member[1]/var-decl[@name='struct_size']") is not None
    ]


baseline, description = map(ElementTree.parse, sys.argv[1:])
sizes = {each.get("name"): int(each.get("size-in-bits")) for each in growing_structs(baseline)}
for struct in growing_structs(description):
    size = sizes.get(struct.get("name"))
    if size is not None and int(struct.get("size-in-bits")) > size:
        struct.set("size-in-bits", str(size))
        for member in struct.findall("data-member"):
            if int(member.get("layout-offset-in-bits")) >= size:
                struct.remove(member)
print(ElementTree.tostring(description.getroot(), encoding="unicode"))

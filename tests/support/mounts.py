"""Writes a table of mounts as the kernel does."""


def mountinfo(*mounts):
    """Each is `SOURCE POINT KIND OPTIONS`, as in /etc/fstab."""
    return "".join(
        f"{at} 1 0:{at} / {point} {options[:2]} - {kind} {source} {options}\n"
        for at, (source, point, kind, options) in enumerate(map(str.split, mounts), 20)
    )

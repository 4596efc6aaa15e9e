# Installing and packaging; see Documentation/install.md.

PREFIX ?= /usr/local
DESTINATION = $(DESTDIR)$(PREFIX)

# Each as PLACE:MODE:SOURCE. The program looks for its library in ../lib/memperf.
INSTALLED = bin/memperf:755:$(O)/memperf \
	lib/memperf/libmemperf-heap.so:644:$(O)/libmemperf-heap.so \
	share/bash-completion/completions/memperf:644:scripts/completion.bash \
	$(foreach page,$(MANUAL_PAGES),share/man/$(page):644:$(O)/man/$(page))
FOR_EACH_INSTALLED = printf '%s\n' $(INSTALLED) | while IFS=: read -r place mode source

DEB_ROOT := $(O)/deb-root

.PHONY: install uninstall dist deb

install: all man
	$(Q)$(FOR_EACH_INSTALLED); do install -D -m $$mode $$source "$(DESTINATION)/$$place" || exit; done

uninstall:
	$(Q)$(FOR_EACH_INSTALLED); do rm -f "$(DESTINATION)/$$place" || exit; done
	$(Q)test ! -d "$(DESTINATION)/lib/memperf" || rmdir "$(DESTINATION)/lib/memperf"

dist:
	@test -e .git || { echo "make dist packs the last commit, so it needs a git clone" >&2; exit 1; }
	@git diff --quiet HEAD || echo "make dist leaves out your uncommitted changes" >&2
	@mkdir -p $(O)
	$(Q)git archive --prefix=memperf-$(VERSION)/ -o $(O)/memperf-$(VERSION).tar.gz HEAD
	@echo $(O)/memperf-$(VERSION).tar.gz

deb: all man
	$(Q)rm -rf $(DEB_ROOT)
	$(Q)$(MAKE) --no-print-directory DESTDIR=$(DEB_ROOT) PREFIX=/usr install
	$(Q)MAINTAINER="$(MAINTAINER)" scripts/make-deb $(DEB_ROOT) $(VERSION) $(O)

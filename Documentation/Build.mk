# make man   a page in section 1 for each command, and one in section 7 for each topic
COMMAND_PAGES := $(wildcard Documentation/memperf*.md)
TOPIC_PAGES := $(filter-out $(COMMAND_PAGES),$(wildcard Documentation/*.md))
MANUAL_PAGES := $(COMMAND_PAGES:Documentation/%.md=man1/%.1) \
	$(TOPIC_PAGES:Documentation/%.md=man7/memperf-%.7)

define MAKE_MANUAL_PAGE
	$(call SAY,MAN)
	@mkdir -p $(@D)
	$(Q)scripts/make-manual-page $< $(@F) $(VERSION) >$@
endef

.PHONY: man
man: $(MANUAL_PAGES:%=$(O)/man/%)

$(O)/man/man1/%.1: Documentation/%.md scripts/make-manual-page
	$(MAKE_MANUAL_PAGE)

$(O)/man/man7/memperf-%.7: Documentation/%.md scripts/make-manual-page
	$(MAKE_MANUAL_PAGE)

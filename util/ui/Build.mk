# The assembler reads these, so the compiler does not list them as dependencies.
$(O)/util/ui/html.o: $(wildcard util/ui/html/*)

GENERATED := $(O)/generated
PPROF_CODE := $(GENERATED)/util/ui/pprof.pb-c

INCLUDES += -isystem $(GENERATED)
LIBRARY_OBJECTS += $(PPROF_CODE).o

$(PPROF_CODE).c $(PPROF_CODE).h &: util/ui/pprof.proto | packages
	$(call SAY,PROTO)
	@mkdir -p $(GENERATED)
	$(Q)protoc-c --c_out=$(GENERATED) $<

$(PPROF_CODE).o: $(PPROF_CODE).c
	$(call SAY,CC)
	$(Q)$(COMPILE)

$(O)/util/ui/pprof-file.o lint: $(PPROF_CODE).h

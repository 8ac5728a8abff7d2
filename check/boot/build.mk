# Longer runs of the tests of booting, which `make test` only samples.

.PHONY: direct-verdicts power-cuts boards

direct-verdicts: ## Compare a direct boot's verdicts with those under edk2, on every profile
	@$(call prepare,all)
	@PMUTEST_BUILD="$(CURDIR)/$(BUILD)" check/boot/direct.sh all

power-cuts: ## Cut the power at 20 points of runs with save=
	@$(call prepare,all image)
	@check/boot/saved_log.sh 20

boards: $(BUILD)/host/pmutool ## Check pmutool platform on every device tree below the folders TREES=
	$(if $(TREES),,$(error name folders of .dtb files in TREES=, such as an unpacked kernel package))
	@check/driver/survey_trees.py $< $(TREES)

<plan zoom="1"><task id="1" name="Dig"/><task id="2" name="Sow" after="1"><note>in <span>May</span></note></task></plan>
